"""From text to tokens, sentences and names."""
