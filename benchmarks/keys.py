"""How many bytes the explorer writes for each key, and so how it feels over a slow link.

    python benchmarks/keys.py

The installed command runs in a pseudo-terminal on one stack's recordings. SSH compression is not counted.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import pexpect

RECORDINGS = Path(__file__).parent.parent / "tests/recordings/pydantic_ai"
COMMAND = str(Path(sys.executable).with_name("agentsight-tui"))
QUIET_SECONDS = 0.4
IDLE_SECONDS = 5
DOWN = "\x1b[B"

# What is measured, the keys that lead there, and the keys that are counted one by one.
PRESSES = [
    ("next run", "g", [DOWN] * 8),
    ("20 runs with the key held", "g", [DOWN * 20]),
    ("next step", "gf\ri", ["n"] * 3),
    ("scroll a line", "a\r", [DOWN] * 5),
]


def drain(child: pexpect.spawn[bytes], quiet: float = QUIET_SECONDS) -> int:
    """The bytes that come before the program falls silent."""
    count = 0
    try:
        while True:
            count += len(child.read_nonblocking(1 << 16, quiet))
    except pexpect.TIMEOUT:
        return count


def measure(columns: int, lines: int, theme: str) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as home:
        settings = Path(home, "config.toml")
        settings.write_text(f'[screen]\ntheme = "{theme}"\n')
        child = pexpect.spawn(
            COMMAND,
            ["open", str(RECORDINGS), "--no-cache", "--config", str(settings)],
            dimensions=(lines, columns),
            env=os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
        )
        child.expect("flagged")
        figures = {"start": len(child.before or b"") + len(child.buffer) + drain(child, 2)}
        for name, way_there, keys in PRESSES:
            child.send(way_there)
            drain(child)
            counts: list[int] = []
            for key in keys:
                child.send(key)
                counts.append(drain(child))
            figures[name] = round(statistics.median(counts))
        figures[f"{IDLE_SECONDS} s idle"] = drain(child, IDLE_SECONDS)
        child.close()
    return figures


def main() -> None:
    setups = [(80, 24, "dark"), (80, 24, "terminal"), (200, 50, "dark"), (200, 50, "terminal")]
    columns = {f"{width}×{height} {theme}": measure(width, height, theme) for width, height, theme in setups}
    print("| median bytes |", " | ".join(columns), "|")
    print("|---|" + "---:|" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| {name} |", " | ".join(f"{figures[name]:,}" for figures in columns.values()), "|")


if __name__ == "__main__":
    main()
