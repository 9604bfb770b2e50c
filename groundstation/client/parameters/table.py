"""A vehicle's parameters as rows to search and to compare."""

from collections.abc import Mapping
from enum import Enum

from groundstation.client.commanding.client import Client
from groundstation.client.parameters.edits import ParamEdits
from groundstation.client.protocol.description import ParamInfo


class Only(Enum):
    ALL = "All"
    NOT_DEFAULT = "Differ from defaults"
    NOT_AS_FILE = "Differ from file"


def infos_of(client: Client) -> dict[str, ParamInfo]:
    return {info.name: info for info in client.description.params}


def listed(
    client: Client, edits: ParamEdits, search: str, only: Only, file: Mapping[str, float]
) -> list[str]:
    """Names, in order. Each word of the search must be in the name, the unit or the help."""
    against = {Only.NOT_DEFAULT: edits.defaults(), Only.NOT_AS_FILE: file}.get(only)
    names = client.params if against is None else edits.differences(against)
    infos, words = infos_of(client), search.casefold().split()

    def matches(name: str) -> bool:
        text = f"{name} {infos[name].unit} {infos[name].help}" if name in infos else name
        return all(word in text.casefold() for word in words)

    return sorted(filter(matches, names))
