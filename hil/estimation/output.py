"""An estimate as files: a table of its ticks, and plots."""

from pathlib import Path

import numpy as np

from groundstation.client.files.text import explaining, replacing, write_text
from hil.estimation.recorded import Recorded, Table
from hil.estimation.result import ANGLES, Estimate, attitude_errors
from hil.estimation.run import COLUMNS
from hil.report.drawing import BLUE, GREEN, GREY, ORANGE, RED, WIDE, stack
from hil.report.look import plot_style


def write_csv(path: Path, track: Table) -> None:
    formats = {"lat_deg": "%.7f", "lon_deg": "%.7f", "on_ground": "%d", "faults": "%d"}
    with replacing(path) as file:
        file.write(",".join(COLUMNS) + "\n")
        np.savetxt(file, track, [formats.get(name, "%.3f") for name in COLUMNS], ",")


def write_folder(folder: Path, recorded: Recorded, result: Estimate, track: Table) -> None:
    with explaining("write", folder), plot_style():
        folder.mkdir(parents=True, exist_ok=True)
        _plot(folder / "estimate.png", recorded, result, track)
    write_csv(folder / "estimate.csv", track)
    write_text(folder / "estimate.json", result.model_dump_json(indent=2) + "\n")


def _plot(path: Path, recorded: Recorded, result: Estimate, track: Table) -> None:
    figure, plots = stack(WIDE, [1.5] * 6)
    names = [f"{angle}_deg" for angle in ANGLES] + ["speed_mps", "altitude_m"]
    logged = []
    if (attitude := recorded.attitude) is not None:
        angles = (attitude[:, 1], attitude[:, 2], attitude[:, 3] % 360)
        logged += [(n, attitude[:, 0], angle, "the log's") for n, angle in enumerate(angles)]
    if (gps := recorded.sensors.get("gps")) is not None:
        logged += [(3, gps[:, 0], np.hypot(gps[:, 4], gps[:, 5]), "GPS")]
        logged += [(4, gps[:, 0], gps[:, 3], "GPS")]
    for index, t_s, values, label in logged:
        plots[index].plot(t_s, values, color=ORANGE, label=label)
    for axes, name in zip(plots, names, strict=False):
        axes.plot(track[:, 0], track[:, COLUMNS.index(name)], color=BLUE, lw=0.8, label="estimate")
        axes.set_ylabel(name)
    errors = attitude_errors(track, recorded.attitude)
    for name, error, colour in zip(ANGLES, errors.T[1:], (BLUE, GREEN), strict=False):
        plots[5].plot(errors[:, 0], error, color=colour, lw=0.8, label=name)
    plots[5].set(ylabel="error_deg", xlabel="s")
    start_s, end_s = recorded.sensors["imu"][[0, -1], 0]
    for axes in plots:
        axes.set_xlim(start_s, end_s)
        axes.tick_params(labelbottom=axes is plots[5])
        axes.legend(loc="upper left", ncols=2)
        for alarm in result.alarms:
            axes.axvspan(alarm.t_s, alarm.over_s or end_s, color=RED, alpha=0.12, lw=0)
    for alarm in result.alarms:
        plots[0].text(
            alarm.t_s, 1.02, alarm.sensor, color=GREY, transform=plots[0].get_xaxis_transform()
        )
    figure.savefig(path, dpi=130)
