"""The screens for envelopes, diffs and comparisons, and the export prompt."""
