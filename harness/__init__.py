"""The optional in-process side: capture, guard and replay."""
