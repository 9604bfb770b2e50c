"""What the values of a parameter are called, where its help names each one."""

import re

from groundstation.client.protocol.description import ParamInfo

_MOST = 8
_NAMED = re.compile(r"(?:^|[:,;.] )(\d) (?:is )?(.+?)(?=[,;.] \d |\.(?: |$)|$)")


def choices_of(info: ParamInfo) -> list[str]:
    """From 0 up, as in "0 conventional, 1 elevons". Empty for a quantity.

    Help that opens with 1, as in "1 turns it round", is that of a switch.
    """
    count = info.max + 1
    if info.unit or info.min or count not in range(2, _MOST + 1) or info.default % 1:
        return []
    named = {int(number): name for number, name in _NAMED.findall(info.help)}
    if list(named) == list(range(int(count))):
        return list(named.values())
    return ["off", "on"] if count == 2 and re.match(r"(With )?1[ :]", info.help) else []
