"""What `tune` does: run the tuning with its progress display, show it, and ask for a verdict."""

import contextlib
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from boards.errors import TargetError
from groundstation.client.files.text import printable
from groundstation.client.live.blocking import LiveLink, NoVehicle
from groundstation.client.live.links import open_link
from groundstation.client.tracking.vehicle import SILENT_S, Vehicle
from groundstation.errors import InputError
from groundstation.tuning.autotune import LINK_LOST, Autotune, State
from groundstation.tuning.design import Aim
from groundstation.tuning.report import COLUMNS, PASSED, Outcome
from groundstation.tuning.saving import save_gains
from hil.campaign.wording import number
from hil.scenario.options import Options
from hil.tuning.flights import tune_in_simulation
from hil.tuning.landings import check_landings

FORMAT = 1
_TABLES = (COLUMNS[:4], (COLUMNS[0], *COLUMNS[4:-1]))  # each fits a terminal of 80 columns


@dataclass
class Job:
    aim: Aim
    names: list[str]
    save: Path | None
    as_json: bool

    def in_simulation(self, scenario: str, speed: str | None, **flags: Any) -> Outcome:
        options = Options.of(speed=speed or 0.0, **flags)
        with self._progress() as show:
            outcome = tune_in_simulation(scenario, options, self.aim, self.names, show)
        progress = self._stderr()
        outcome = check_landings(
            scenario, options, self.aim, outcome, lambda step: progress.print(Text(step))
        )
        self._show(outcome)
        self._conclude(outcome, accepted=False)
        if outcome.changes and not self.save:
            self._say("Nothing was kept. To keep the new gains, give --save FILE.parm.")
        return outcome

    def on_link(
        self, name: str, baud: int, system: int | None, runway: float, accept: bool
    ) -> Outcome:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the trial is undone
        with contextlib.closing(open_link(name, baud)) as link, ThreadPoolExecutor(1) as executor:
            live = LiveLink(link)
            vehicle = _vehicle(live, system)
            if vehicle.read_only:
                raise InputError(f"{vehicle.why_read_only}, so it cannot be tuned")
            tune = Autotune(vehicle, self.aim, self.names, runway, executor)

            def is_over() -> bool:
                tune.poll(live.station.now_s)
                return not tune.is_busy

            try:
                with self._progress() as show:
                    while not live.serve(is_over, 0.2):
                        show(tune)
                self._show(tune.outcome)
                if tune.state == State.PROPOSED and (accept or self._confirm(live)):
                    tune.accept()
                    live.serve(is_over)
                    if tune.error:
                        self._say(tune.outcome.summary)
            finally:
                tune.discard()
                live.serve(lambda: not vehicle.busy, SILENT_S)
        self._conclude(tune.outcome, tune.state == State.ACCEPTED)
        if tune.state == State.ACCEPTED:
            self._say("Accepted. The vehicle stores the new gains when it is disarmed.")
        elif tune.error == LINK_LOST:
            raise TargetError(f"{name}: {LINK_LOST}")
        elif tune.outcome.changes:
            self._say("Not accepted: the vehicle is back on its old gains.")
        return tune.outcome

    def _confirm(self, live: LiveLink) -> bool:
        """The link is served meanwhile, or the vehicle would take the pause for its loss."""
        if self.as_json or not sys.stdin.isatty():
            return False
        answers: list[str] = []
        click.echo("The vehicle flies on the new gains. Keep them? [y/N] ", nl=False)
        threading.Thread(target=lambda: answers.append(sys.stdin.readline()), daemon=True).start()
        live.serve(lambda: answers)
        return answers[0].strip().lower() in ("y", "yes")

    @contextlib.contextmanager
    def _progress(self) -> Iterator[Callable[[Autotune], None]]:
        """A line for each step, and on a terminal a live one under them."""
        console = self._stderr()
        last = ""

        def show(tune: Autotune) -> None:
            nonlocal last
            activity = printable(tune.procedure.activity)
            if activity != last:
                console.print(Text(f"{tune.pilot.t_s:7.1f} s  {activity}"))
                last = activity
            status.update(Text(f"{tune.pilot.t_s:5.0f} s  {tune.procedure.progress:.0%}"))

        with console.status("Starting") as status:
            yield show

    def _stderr(self) -> Console:
        return Console(stderr=True, quiet=self.as_json, highlight=False)

    def _show(self, outcome: Outcome) -> None:
        console = Console(quiet=self.as_json, highlight=False)
        rows = [dict(zip(COLUMNS, r.cells(), strict=True)) for r in outcome.reports if r.new_gains]
        for columns in _TABLES if rows else ():
            table = Table(*columns, box=None, pad_edge=False)
            for row in rows:
                style = "" if row["Result"] == PASSED else "yellow"
                table.add_row(*(Text(printable(row[column])) for column in columns), style=style)
            console.print(table, "")
        if outcome.landings:
            table = Table("Worst of the circuits", "Old", "New", "Limit", box=None, pad_edge=False)
            for name, figures in outcome.landings.worst.items():
                table.add_row(Text(name), *map(number, figures))
            console.print(table, "")
        for report in outcome.reports:
            if report.result not in ("", PASSED):
                self._say(f"{report.name}: {report.result}")
        self._say(outcome.summary)
        if outcome.coverage:
            self._say(outcome.coverage)

    def _conclude(self, outcome: Outcome, accepted: bool) -> None:
        if self.as_json:
            loops = [report.as_json() for report in outcome.reports]
            verdict = {"passed": outcome.passed, "error": outcome.error, "accepted": accepted}
            found = {
                "aim": {"phase_deg": self.aim.phase_deg, "gain_db": self.aim.gain_db},
                "loops": loops,
                "changes": outcome.changes,
            }
            landings = outcome.landings and outcome.landings._asdict()
            click.echo(json.dumps({"format": FORMAT, **verdict, **found, "landings": landings}))
        if self.save and outcome.changes:
            save_gains(self.save, outcome.changes)
            self._say(f"Saved the new gains in {self.save}.")

    def _say(self, text: str) -> None:
        if not self.as_json:
            click.echo(printable(text))


def _vehicle(live: LiveLink, system: int | None) -> Vehicle:
    try:
        vehicles = live.meet()
    except NoVehicle as error:
        raise TargetError(str(error)) from None
    if system is None and len(vehicles) == 1:
        return live.station.selected
    if system not in vehicles:
        raise InputError(f"--system: choose one of {', '.join(map(str, sorted(vehicles)))}")
    return vehicles[system]
