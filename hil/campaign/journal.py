"""A campaign's folder keeps each run as it ends, so that a killed campaign loses none."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from firmware import VERSION
from groundstation.client.files.folders import exclusive_folder
from groundstation.client.files.text import explaining
from groundstation.errors import InputError
from hil.campaign.run import Job, Run
from hil.campaign.spec import Campaign
from hil.flight.output_folder import LOG, RESULT

FILE_NAME = "campaign.db"
REPORTS = SUMMARY, TABLE, JUNIT, PAGE = ("summary.json", "runs.csv", "junit.xml", "report.html")

_TABLES = """
create table if not exists heading (id integer primary key, json text not null);
create table if not exists runs (seed integer primary key, outcome text, json text not null);
"""


class Heading(BaseModel):
    format: Literal[1]
    name: str
    version: str
    campaign: Campaign
    inputs: dict[str, str]
    """Whatever decides a run's result: the settings, and digests of the files and the program."""

    @staticmethod
    def of(name: str, job: Job) -> "Heading":
        inputs = job.campaign.settings() | job.carried
        del inputs["seed"]
        inputs |= {f"file {path}": digest for path, digest in job.input_files.digests().items()}
        inputs["hilpilot's code"] = job.program
        return Heading(format=1, name=name, version=VERSION, campaign=job.campaign, inputs=inputs)

    @property
    def seeds(self) -> range:
        return range(self.campaign.seed, self.campaign.seed + self.campaign.runs)

    def differences(self, other: "Heading") -> list[tuple[str, str, str]]:
        """Each input that differs, with its value here and there."""
        both = [
            (key, self.inputs.get(key, "none"), other.inputs.get(key, "none"))
            for key in self.inputs | other.inputs
        ]
        return [row for row in both if row[1] != row[2]]


class Journal:
    def __init__(self, database: sqlite3.Connection, heading: Heading) -> None:
        self._database = database
        self.heading = heading

    def add(self, run: Run) -> None:
        row = (run.seed, run.outcome, run.model_dump_json())
        with self._database:
            self._database.execute("insert or replace into runs values (?, ?, ?)", row)

    def runs(self) -> Iterator[Run]:
        """In the order of their seeds, read one at a time."""
        seeds = self.heading.seeds
        query = "select json from runs where seed between ? and ? order by seed"
        for (text,) in self._database.execute(query, (seeds[0], seeds[-1])):
            yield Run.model_validate_json(text)

    def run(self, seed: int) -> Run:
        row = self._database.execute("select json from runs where seed = ?", (seed,)).fetchone()
        return Run.model_validate_json(row[0])

    def seeds_left(self) -> list[int]:
        """A broken run is flown again, as its cause may have passed."""
        rows = self._database.execute("select seed from runs where outcome != 'broken'")
        done = {seed for (seed,) in rows}
        return [seed for seed in self.heading.seeds if seed not in done]


@contextlib.contextmanager
def reading(folder: Path) -> Iterator[Journal]:
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} holds no campaign: it has no {FILE_NAME}")
    with _opened(folder) as database:
        heading = _stored_heading(database)
        if heading is None:
            raise InputError(f"{folder} holds no runs")
        yield Journal(database, heading)


@contextlib.contextmanager
def writing(folder: Path, heading: Heading, fresh: bool) -> Iterator[Journal]:
    """Goes on with the folder's campaign, if that is the same one."""
    with exclusive_folder(folder), contextlib.ExitStack() as stack:
        _refuse_other_files(folder)
        database = stack.enter_context(_opened(folder))
        database.executescript(f"pragma locking_mode = exclusive; begin exclusive; {_TABLES}")
        if fresh:
            database.execute("delete from runs")
        has_runs = database.execute("select 1 from runs limit 1").fetchone()
        earlier = _stored_heading(database) if has_runs else None
        if earlier and (changes := earlier.differences(heading)):
            key, was, now = changes[0]
            raise InputError(
                f"{folder} holds runs of another campaign: {key} was {was}, and is now {now}. "
                "Name another folder with --out, or discard them with --fresh."
            )
        text = heading.model_dump_json(exclude_unset=True)
        database.execute("insert or replace into heading values (1, ?)", (text,))
        with explaining("write", folder):
            for name in REPORTS:  # or a kill would leave them beside runs that they do not tell of
                (folder / name).unlink(missing_ok=True)
        database.commit()
        yield Journal(database, heading)


def _refuse_other_files(folder: Path) -> None:
    if (folder / FILE_NAME).exists():
        return
    if (folder / LOG).exists() or (folder / RESULT).exists():
        raise InputError(f"{folder} holds a flight. Name another folder with --out.")
    for path in (folder / name for name in REPORTS):
        if path.exists():
            raise InputError(f"{path} is not a campaign's. Name another folder with --out.")


def _stored_heading(database: sqlite3.Connection) -> Heading | None:
    row = database.execute("select json from heading").fetchone()
    return Heading.model_validate_json(row[0]) if row else None


@contextlib.contextmanager
def _opened(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / FILE_NAME
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=0.5)) as database:
            yield database
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise InputError(f"{folder} is in use by a campaign that is still running") from None
        raise InputError(f"cannot use {path}: {error}") from None
    except ValidationError:
        raise InputError(f"{path} is damaged, or from a later version of hilpilot") from None
