"""The colours that each theme gives to the named styles."""
