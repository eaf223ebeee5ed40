"""From a user's files to documents: `files` finds them, `formats` reads them, `documents` shapes them."""
