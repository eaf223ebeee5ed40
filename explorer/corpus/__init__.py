"""The stored corpus, its lexicon and its selections."""
