"""`clismo-exp cancel`."""

from pathlib import Path

import click

from clismo_exp.cli.options import address_options
from clismo_exp.errors import InputError


@click.command()
@click.argument("job")
@address_options
def cancel(job: str, address: str | None, config: Path | None) -> None:
    """Stop JOB, which `submit --detach` printed. What it has stored can be resumed."""
    from clismo_cluster import find_target
    from clismo_cluster.on_ray.jobs import Jobs

    target = find_target(address, config)
    if not target.is_jobs_api:
        raise InputError(
            "cancel needs the address that the job went to: --address http://HOST:8265"
        )
    stopped = Jobs(target).cancel(job)
    click.echo(f"Job {job} {'is stopping' if stopped else 'had already ended'}.")
