"""See what your documents are about."""
