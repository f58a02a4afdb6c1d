"""The names of the styles that lines use, and how each looks in the terminal's own colours."""

from rich.style import Style

# Of a terminal's colours, only red and magenta can be read on both a light ground and a dark one.
TERMINAL_STYLES = {
    "dim": "dim",
    "strong": "bold",
    "rule": "dim",
    "heading": "bold",
    "accent": "magenta",
    "focus": "bold magenta",  # the title of the pane that has the keys
    "bar": "",  # the header and the footer
    "cursor": "reverse not dim default",
    "selected": "bold",  # the cursor of a pane that does not have the keys
    "match": "reverse underline",
    "error": "bold red",
    "warning": "bold red",
    "note": "dim",
    "user": "bold",
    "model": "magenta",
    "tool": "",
    "retrieval": "",
    "harness": "italic",
    "key": "",
    "literal": "",
    "lost": "red",
    "added": "bold",
    "found": "underline",
    "computed": "underline italic",
    "unmatched": "bold reverse red",
}


def terminal_style(names: str) -> Style:
    return Style.chain(Style(), *(Style.parse(TERMINAL_STYLES[name]) for name in names.split()))
