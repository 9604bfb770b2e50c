"""hilpilot scenarios"""

import click


@click.command()
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the built-in scenarios, or print one to copy."""
    from groundstation.client.files.text import read_text
    from hil.built_in import built_in, locate
    from hil.scenario.scenario import load_scenario

    if name:
        click.echo(read_text(locate("scenario", "scenarios", name)), nl=False)
        return
    names = built_in("scenarios")
    width = max(map(len, names))
    for known in names:
        click.echo(f"{known:{width}}  {load_scenario(known).description}")
