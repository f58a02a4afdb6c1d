"""The commands, and the settings file."""
