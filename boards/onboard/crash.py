"""Prints a crash as the source has it, though the bundler has joined files and shortened names."""

import io
import sys

PLACES = "places.txt"


def print_crash(crash: BaseException) -> None:
    text = io.StringIO()
    sys.print_exception(crash, text)
    for row in text.getvalue().splitlines():
        words = row.replace(",", " ").replace('"', " ").split()
        if len(words) == 6 and words[0] == "File":
            row = _place(words[1], int(words[3]), words[5]) or row
        print(row)


def _place(module: str, line: int, short_name: str) -> str:
    """The map has `module offset path` for each file, then `first last name` for its functions.

    For code with no line numbers it has `module short_name place`.
    """
    place = function = ""
    true_line = 0
    with open(__file__[: __file__.rfind("/") + 1] + PLACES) as places:
        for row in places:
            first, second, name = row.rstrip().split(None, 2)
            if not second.isdigit():
                if first == module and second == short_name:
                    return f"  File {name}"
            elif not first.isdigit():
                if first == module and int(second) < line:
                    place, true_line, function = name, line - int(second), "<module>"
                elif place:
                    break
            elif int(first) <= true_line <= int(second):
                function = name
    return place and '  File "%s", line %d, in %s' % (place, true_line, function)  # noqa: UP031
