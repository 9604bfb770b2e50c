"""hilpilot bench"""

import click


@click.command()
@click.option("--window", is_flag=True, help="Measure the ground station in place of the loop.")
@click.option("--fleet", is_flag=True, help="Measure 20 aircraft in one rig beside one.")
def command(window: bool, fleet: bool) -> None:
    """Measure the loop's speed beside bare JSBSim at the same step, and where its time goes."""
    if window:
        from groundstation.ui.benchmark import run

        for name, value, unit, target in run():
            click.echo(f"{name:46}{value:9.1f} {unit:12}{target}")
        return

    from hil.bench import fleet_cost, measure, shares

    if fleet:
        click.echo(f"20 aircraft cost {fleet_cost(20):.1f} times one, by CPU time (target 30)")
        return

    click.echo("Times real time, by CPU time, for c172p's circuit on the python target:")
    for sensors, most in (("ideal", 5), ("real", 6)):
        loop, bare = measure(sensors=sensors)
        click.echo(
            f"{sensors:>5} sensors: whole loop {loop:4.0f}, bare JSBSim {bare:4.0f}, "
            f"ratio {loop / bare:.3f} (target 1/{most} = {1 / most:.3f})"
        )
    parts = ", ".join(f"{name} {share:.0%}" for name, share in shares().items())
    click.echo(f"On real sensors the time goes to: {parts}")
