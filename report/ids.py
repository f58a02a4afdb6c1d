"""A run's id, as short as it can be and still tell the run from others."""

from .safe import one_line


def short_id(run_id: str, limit: int = 60) -> str:
    """A hex id is known by its start. One that a person chose often differs only at its end, so it loses its middle."""
    if len(run_id) >= 32 and not run_id.strip("0123456789abcdef-"):
        return run_id[:8]
    text = one_line(run_id)
    return text if len(text) <= limit else f"{text[: (limit - 1) // 2]}…{text[-(limit // 2) :]}"
