"""Keywords and key phrases from the graph of words."""
