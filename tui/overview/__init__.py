"""The overview of many runs, and the runs that share a finding."""
