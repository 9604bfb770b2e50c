"""The pages: a campaign's report, and the comparison of two."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from groundstation.client.files.text import write_text
from hil.campaign import plots, wording
from hil.campaign.comparison import CHANGE_HEADINGS, Comparison
from hil.campaign.summary import Tally
from hil.report.drawing import as_url
from hil.report.look import plot_style, render

_MOST_PLOTS = 24


def write_report(tally: Tally, path: Path) -> None:
    page = render(
        "campaign/report.html",
        heading=tally.journal.heading,
        summary=tally.summary,
        wording=wording,
        spreads=[wording.spread_row(*each) for each in tally.summary.figures.items()],
        **_draw([tally]),
    )
    write_text(path, page)


def write_comparison(
    comparison: Comparison, tallies: Sequence[Tally], folders: Sequence[Path], path: Path
) -> None:
    page = render(
        "campaign/comparison.html",
        folders=folders,
        comparison=comparison,
        change_headings=CHANGE_HEADINGS,
        changes=[change.row() for change in comparison.changes],
        **_draw(tallies),
    )
    write_text(path, page)


def _draw(tallies: Sequence[Tally]) -> dict[str, Any]:
    figures = [tally.summary.figures for tally in tallies]
    shared = [name for name in figures[0] if all(name in each for each in figures)]
    varied = [name for name in shared if any(each[name].sigma for each in figures)]
    risks = {risk.name: risk for tally in tallies for risk in tally.campaign.risks}
    ends = [(risk, *end) for risk in risks.values() if risk.figure in varied for end in risk.ends]
    with plot_style():
        return {
            "scatter": as_url(plots.scatter(tallies)) if "lateral_m" in shared else None,
            "tails": [
                (wording.risk_name(end[0]), as_url(plots.tail(tallies, *end)))
                for end in ends[:_MOST_PLOTS]
            ],
            "distributions": [
                (name, as_url(plots.distribution(tallies, name))) for name in varied[:_MOST_PLOTS]
            ],
        }
