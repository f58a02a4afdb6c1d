"""Which runs exist, and how to get each one again."""
