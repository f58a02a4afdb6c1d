"""Results as Rich text, JSON and export files, for the screen and the command line alike."""
