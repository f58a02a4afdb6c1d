"""Screens and widgets. They draw snapshots and never parse or analyse."""
