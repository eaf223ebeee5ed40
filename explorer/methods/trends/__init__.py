"""Trend prediction from trusted authors (Fibercorps Social, 2011)."""
