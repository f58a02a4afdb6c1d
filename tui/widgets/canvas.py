"""The base of every widget: it paints only the lines that are on screen, and sends only those that changed."""

from typing import cast

from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from ...report.lines import Line, fit, width_of
from ..look import strip_of
lazy from ..shell import Shell


class Canvas(Widget, inherit_bindings=False):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._frame: list[Line] = []
        self._frame_size = Size()

    @property
    def shell(self) -> Shell:
        return cast("Shell", self.app)  # pyright: ignore[reportUnknownMemberType]

    def paint(self, width: int, height: int) -> list[Line]:
        """Up to `height` lines, each made safe and `width` cells wide by `fit` or `lay_out`."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Call this when what `paint` would give has changed."""
        before = self._frame
        self._paint_frame(self._frame_size)
        changed = [
            Region(0, y, self._frame_size.width - _unchanged_end(old, new), 1)
            for y, (old, new) in enumerate(zip(before, self._frame, strict=True))
            if old != new
        ]
        if changed:
            self.refresh(*changed)

    def place(self, region: Region) -> None:
        """Told by the screen. A widget that is not shown has an empty region."""
        if region.size != self._frame_size:
            self._paint_frame(region.size)

    def render_line(self, y: int) -> Strip:
        return strip_of(self._frame[y] if y < len(self._frame) else (), self.shell.look)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual's own version would rewrite every colour as true colour, and there are no borders to add.
        return [self.render_line(y).crop_extend(crop.x, crop.right, None) for y in crop.line_range]

    def _paint_frame(self, size: Size) -> None:
        self._frame_size = size
        lines = self.paint(*size)[: size.height] if size else []
        self._frame = lines + [fit((), size.width)] * (size.height - len(lines))


def _unchanged_end(old: Line, new: Line) -> int:
    """The width of the pieces that two lines end with."""
    same = 0
    while same < min(len(old), len(new)) - 1 and old[-1 - same] == new[-1 - same]:
        same += 1
    return width_of(new[len(new) - same :])
