"""Envelopes, diffs and comparisons, as pages for the screen or a pipe, and as JSON."""
