"""Pages about many runs at once: the overview, and the runs that share a finding or a shape."""
