"""The tools on offer. Some frameworks list only their names, and describe each on its own span."""

from ..conventions.readings import ToolCall
from ..messages import ToolDefinition
from .activity import Act

type Tools = tuple[ToolDefinition, ...]


class Catalog:
    def __init__(self, calls: list[Act[ToolCall]]) -> None:
        self._described = {tool.name: tool for act in calls if (tool := act.reading.definition)}
        self._completed: dict[int, Tools] = {}  # a run's calls share one tuple

    def complete(self, tools: Tools | None) -> Tools | None:
        if not tools or not self._described:
            return tools
        if id(tools) not in self._completed:
            self._completed[id(tools)] = tuple(
                self._described.get(tool.name, tool) if tool.parameters is None else tool for tool in tools
            )
        return self._completed[id(tools)]
