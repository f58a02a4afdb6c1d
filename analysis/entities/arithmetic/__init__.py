"""Values that follow from others by plain arithmetic or counting."""
