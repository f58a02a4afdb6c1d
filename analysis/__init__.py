"""Pure functions of runs. There is no I/O here, and the time is an argument."""
