"""What `campaign` shows on the terminal: progress, the summary, and a comparison."""

import signal
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from rich import progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from groundstation.client.files.folders import exclusive_folder
from groundstation.client.files.text import printable
from hil.campaign import journal, wording
from hil.campaign.comparison import CHANGE_HEADINGS, compare
from hil.campaign.run import Run
from hil.campaign.runner import run_campaign
from hil.campaign.spec import Campaign, Request
from hil.campaign.summary import Summary, Tally, verdict_of
from hilpilot.cli import EXIT_BROKEN, EXIT_FAILED_CHECK
from hilpilot.cli._common import say

_MOST_TOLD = 20  # runs that did not pass, as they end
_WORST_SHOWN = 5
_PIPE_WIDTH = 160
_STYLES = {"not shown": "yellow", "FAIL": "bold red"}


def run(
    name: str,
    out: Path | None,
    as_json: bool,
    jobs: int | None,
    scheduler: str | None,
    fresh: bool,
    **flags: Any,
) -> int:
    """Gives the exit code."""
    request = Request(name, **flags)
    out = out or Path("campaigns", request.name)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the report is written
    shown = _Progress(request.campaign, quiet=as_json)
    with shown.bar:
        summary = run_campaign(request, out, jobs, scheduler, fresh, shown.update, shown.warn)
    if as_json:
        click.echo(summary.model_dump_json())
    else:
        _show(summary, out)
    if summary.verdicts.get("broken"):
        return EXIT_BROKEN
    return 0 if summary.passed else EXIT_FAILED_CHECK


def compare_folders(first: Path, second: Path, out: Path | None, as_json: bool) -> None:
    with journal.reading(first) as one, journal.reading(second) as other:
        tallies = Tally(one), Tally(other)
        comparison = compare(*tallies)
    if out:
        from hil.campaign.report import write_comparison

        with exclusive_folder(out):
            write_comparison(comparison, tallies, (first, second), out / "comparison.html")
    if as_json:
        click.echo(comparison.model_dump_json())
        return
    _table(("Input", "First", "Second"), comparison.differences)
    _table(("Limit", "First", "Second"), comparison.limits())
    _table(CHANGE_HEADINGS, [change.row() for change in comparison.changes])
    say(f"Of {comparison.shared_seeds} seeds in both, {comparison.same_traces} fly the same trace.")
    if out:
        say(f"Report: {out / 'comparison.html'}")


class _Progress:
    """A bar on a terminal, and elsewhere a line for each tenth."""

    def __init__(self, campaign: Campaign, quiet: bool) -> None:
        self._campaign = campaign
        self._console = Console(stderr=True, quiet=quiet, highlight=False, soft_wrap=True)
        self._bad = 0
        self.bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}"),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self.bar.add_task("", total=campaign.runs)

    def warn(self, text: str) -> None:
        self._console.print(Text(printable(text), "yellow"))

    def update(self, done: int, run: Run | None) -> None:
        runs = self._campaign.runs
        if run is None:
            self.bar.reset(self._task, completed=done)
            if done:
                self._console.print(f"Resuming: {done} of {runs} runs are done.")
            return
        verdict = verdict_of(run, self._campaign.allowed)
        if verdict != "passed":
            self._bad += 1
            if self._bad <= _MOST_TOLD:
                why = run.detail.splitlines()[-1] if run.detail else ", ".join(run.failed_checks)
                self.warn(f"seed {run.seed} {verdict}: {why}")
        note = f"{self._bad} did not pass" if self._bad else ""
        self.bar.update(self._task, completed=done, description=note)
        if self.bar.disable and done * 10 // runs > (done - 1) * 10 // runs:
            self._console.print(f"{done} of {runs} runs")


def _show(summary: Summary, out: Path) -> None:
    spreads = [wording.spread_row(*each) for each in summary.figures.items()]
    _table(wording.SPREAD_HEADINGS, spreads)
    limits = [
        (*row[:-1], Text(row.finding, _STYLES.get(row.finding, "green")))
        for row in wording.limit_rows(summary)
    ]
    _table((*wording.LIMIT_HEADINGS, ""), limits)
    for worst in summary.worst[:_WORST_SHOWN]:
        say(f"Seed {worst.run.seed}, {worst.why}:")
        say(f"  {worst.run.command}")
    ending = wording.conclusion(summary).lower()
    say(f"{summary.name}: {ending}, {summary.runs} of {summary.planned} runs.")
    if summary.runs < summary.planned:
        say("The same command, without --fresh, goes on from here.")
    say(f"Report: {out / 'report.html'}")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right" if table.columns else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    if table.rows:
        console = Console(highlight=False)
        if not console.is_terminal:
            console.width = _PIPE_WIDTH
        console.print(table, "")
