"""A campaign's runs for other programs: a table for a spreadsheet, and JUnit XML for a CI."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import quoteattr

from groundstation.client.files.text import printable, replacing
from groundstation.client.logs.csv_export import as_text
from hil.campaign.run import Run
from hil.campaign.summary import Tally, verdict_of
from hil.campaign.wording import limit_rows

_JUNIT = {"crashed": "failure", "failed": "failure", "broken": "error", "went around": "skipped"}
_JUNIT_FINDINGS = {"FAIL": "failure", "not shown": "skipped"}


def write_table(tally: Tally, path: Path) -> None:
    figures = list(tally.summary.figures)
    columns = ["seed", "verdict", "outcome", *tally.drawn, *figures]
    with replacing(path) as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, [*columns, "failed_checks", "detail", "trace", "command"]))
        for run in tally.journal.runs():
            cells: list[float | str] = [run.seed, verdict_of(run, tally.campaign.allowed)]
            cells += [run.outcome, *(run.drawn.get(name, "") for name in tally.drawn)]
            cells += [run.figures.get(name, "") for name in figures]
            cells += [", ".join(run.failed_checks), run.detail, run.trace_sha256, run.command]
            writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)


def write_junit(tally: Tally, path: Path) -> None:
    """One suite for the campaign's own limits, and one with a test for each run."""
    summary = tally.summary
    limits = list(_limit_cases(tally))
    kinds = dict.fromkeys(_JUNIT.values(), 0)
    for verdict, count in summary.verdicts.items():
        if verdict in _JUNIT:
            kinds[_JUNIT[verdict]] += count
    troubles = [sum(case.find(kind) is not None for case in limits) for kind in kinds]
    runs = (_run_case(tally, run) for run in tally.journal.runs())
    with replacing(path) as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n')
        file.writelines(_suite(f"{summary.name}.limits", limits, len(limits), *troubles))
        file.writelines(_suite(f"{summary.name}.runs", runs, summary.runs, *kinds.values()))
        file.write("</testsuites>\n")


def _suite(name: str, cases: Iterable[Element], *numbers: int) -> Iterator[str]:
    """Written case by case, so that no campaign is too large."""
    name = printable(name)
    counts = 'tests="{}" failures="{}" errors="{}" skipped="{}"'.format(*numbers)
    yield f"<testsuite name={quoteattr(name)} {counts}>\n"
    for case in cases:
        case.set("classname", name)
        yield tostring(case, encoding="unicode") + "\n"
    yield "</testsuite>\n"


def _limit_cases(tally: Tally) -> Iterator[Element]:
    summary = tally.summary
    flown = f"{summary.runs} of {summary.planned}"
    yield _case("every run was flown", "" if summary.runs == summary.planned else "failure", flown)
    for row in limit_rows(summary):
        message = f"{row.finding}: {row.evidence}; allowed {row.allowed}"
        yield _case(row.name, _JUNIT_FINDINGS.get(row.finding, ""), message)


def _run_case(tally: Tally, run: Run) -> Element:
    verdict = verdict_of(run, tally.campaign.allowed)
    message = f"{verdict}: {run.detail or ', '.join(run.failed_checks) or run.outcome}"
    case = _case(f"seed {run.seed}", _JUNIT.get(verdict, ""), message)
    SubElement(case, "system-out").text = printable(run.command)
    return case


def _case(name: str, trouble: str, message: str) -> Element:
    case = Element("testcase", name=printable(name))
    if trouble:
        SubElement(case, trouble, message=printable(message))
    return case
