"""Decoded documents to spans, a file for each format. `known` lists them."""
