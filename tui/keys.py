"""The one table of keys. A pane, a screen or the app takes a key by having a method `do_<id>`.

The same table and methods give the footer, the help and the command palette. One key may stand for several actions,
as long as no pane or screen has two of them.
"""

from collections.abc import Mapping

from msgspec import Struct


class Action(Struct, frozen=True):
    id: str
    keys: str  # separated by spaces: characters, or Textual's names of keys
    hint: str  # for the footer
    help: str


GROUPS: dict[str, tuple[Action, ...]] = {
    "In a diff": (
        Action("next_change", "n", "next", "Next change"),
        Action("previous_change", "p N", "previous", "Previous change"),
        Action("first_divergence", "f", "first", "The first divergence"),
        Action("open_a", "a", "run A", "Into run A at this step"),
        Action("open_b", "b", "run B", "Into run B at this step"),
        Action("go_to_run", "b", "open run", "Go into this run"),
        Action("swap", "s", "swap", "Swap the two runs"),
        Action("unchanged", "u", "unfold", "Show or fold the unchanged"),
    ),
    "Find": (
        Action("next_finding", "f", "finding", "Next finding"),
        Action("previous_finding", "F", "finding", "Previous finding"),
        Action("next_step", "n", "next", "Next step, or next match"),
        Action("previous_step", "p N", "prev", "Previous step, or match"),
        Action("next_turn", "]", "turn", "Next turn"),
        Action("previous_turn", "[", "turn", "Previous turn"),
        Action("search", "/", "search", "Filter runs; search a run"),
        Action("sort", "s", "sort", "Sort the runs"),
        Action("similar", "r", "related", "Runs with this finding"),
        Action("overview", "O", "overview", "Overview of all runs"),
    ),
    "Show": (
        Action("summary", "i", "summary", "Totals, context and writes"),
        Action("exact", "x", "exact", "Exact text, as recorded"),
        Action("attributes", "a", "attributes", "All attributes of the span"),
        Action("plumbing", "A", "all spans", "All spans, plumbing too"),
        Action("envelope", "v", "envelope", "The run's envelope"),
        Action("zoom", "z", "zoom", "Zoom this pane"),
        Action("hidden", "H", "hidden", "Runs with no agent in them"),
        Action("problems", "!", "problems", "Problems with the input"),
        Action("pause", "space", "pause", "Pause or resume the list"),
    ),
    "Compare and share": (
        Action("mark", "m", "mark", "Mark this run for a diff"),
        Action("diff", "d", "diff", "Diff against another run"),
        Action("compare", "c", "compare", "Compare runs of this task"),
        Action("copy", "y", "copy", "Copy to the clipboard"),
        Action("save", "Y", "save", "Save that text to a file"),
        Action("pager", "o", "pager", "Open the text in $PAGER"),
        Action("editor", "E", "editor", "Open the text in $EDITOR"),
        Action("export", "e", "export", "Export the run, redacted"),
    ),
    "Move": (
        Action("down", "down j", "down", "Down"),
        Action("up", "up k", "up", "Up"),
        Action("page_down", "pagedown ctrl+d", "page down", "A page down"),
        Action("page_up", "pageup ctrl+u", "page up", "A page up"),
        Action("top", "g home", "top", "To the top"),
        Action("bottom", "G end", "bottom", "To the bottom"),
        Action("fold", "left h", "fold", "Fold this branch"),
        Action("unfold", "right l", "unfold", "Unfold this branch"),
        Action("enter", "enter", "open", "Go in; follow a value back"),
        Action("back", "escape", "back", "Go back"),
        Action("next_pane", "tab", "pane", "Next pane"),
        Action("previous_pane", "shift+tab", "pane", "Previous pane"),
    ),
    "Program": (
        Action("help", "? f1", "help", "These keys"),
        Action("palette", "ctrl+p :", "commands", "Command palette"),
        Action("theme", "t", "theme", "Choose a theme"),
        Action("redraw", "ctrl+l", "redraw", "Draw the screen again"),
        Action("suspend", "ctrl+z", "suspend", "Suspend to the shell"),
        Action("quit", "q ctrl+c", "quit", "Quit"),
    ),
}
ACTIONS = {action.id: action for actions in GROUPS.values() for action in actions}

_CAPTIONS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}


class Keymap:
    def __init__(self, remapped: Mapping[str, str]) -> None:
        """A key that the user has given to one action no longer stands for any other."""
        taken = {key for keys in remapped.values() for key in keys.split()}
        self._keys = {
            name: remapped[name].split() if name in remapped else [k for k in action.keys.split() if k not in taken]
            for name, action in ACTIONS.items()
        }

    def actions_for(self, *names_of_key: str | None) -> list[str]:
        return [action for action, keys in self._keys.items() if any(key in names_of_key for key in keys)]

    def captions(self, action: str) -> list[str]:
        return [_CAPTIONS.get(key) or (key if len(key) == 1 else key.title()) for key in self._keys[action]]

    def caption(self, action: str) -> str:
        """The action's first key, as the screen writes it."""
        return next(iter(self.captions(action)), "")
