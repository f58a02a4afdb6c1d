"""Bytes to runs. Nothing after this folder knows a vendor's key."""
