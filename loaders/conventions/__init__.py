"""Attributes to readings, a file for each vocabulary. `known` lists them."""
