"""The names of the styles that lines use, and how each looks in the terminal's own colours."""

from rich.style import Style

# Red is never set against green: what is wrong is red or yellow, and what is new or supported is blue or cyan.
TERMINAL_STYLES = {
    "dim": "dim",
    "strong": "bold",
    "rule": "dim",
    "heading": "bold",
    "accent": "cyan",
    "focus": "bold cyan",  # the title of the pane that has the keys
    "bar": "",  # the header and the footer
    "cursor": "reverse not dim default",
    "selected": "bold",  # the cursor of a pane that does not have the keys
    "match": "reverse underline",
    "error": "bold red",
    "warning": "bold magenta",
    "note": "dim",
    "user": "bold",
    "model": "blue",
    "tool": "cyan",
    "retrieval": "cyan",
    "harness": "magenta",
    "key": "cyan",
    "literal": "",
    "lost": "red",
    "added": "blue",
    "found": "underline",
    "computed": "underline italic",
    "unmatched": "bold reverse red",
}


def terminal_style(names: str) -> Style:
    return Style.chain(Style(), *(Style.parse(TERMINAL_STYLES[name]) for name in names.split()))
