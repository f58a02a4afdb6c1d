"""Masking personal data and secrets, so that a run can be shared and still tells the same story.

Only the settings are imported here, since every command reads them and few need the patterns compiled.
"""

from .settings import RedactionSettings

__all__ = ["RedactionSettings"]
