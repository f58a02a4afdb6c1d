"""The OTLP receiver behind `--listen`: `process` starts `server`, whose transports hand each request to `intake`."""

from .process import Receiver

__all__ = ["Receiver"]
