"""`clismo-exp new`."""

from pathlib import Path

import click

from clismo_exp.errors import InputError, command

_STARTER = Path(__file__).with_name("starter.csm")
_BUNDLED = {path.stem: path for path in sorted((_STARTER.parents[1] / "studies").rglob("*.csm"))}


@click.command(epilog=f"The bundled studies are {', '.join(_BUNDLED)}.")
@click.argument("name")
@click.option(
    "--from",
    "original",
    type=click.Choice(["starter", *_BUNDLED]),
    metavar="STUDY",
    help="The bundled study to copy, or `starter`, whatever NAME is.",
)
def new(name: str, original: str | None) -> None:
    """Write NAME.csm: a copy of the bundled study of that name, or else a commented starter."""
    if Path(name).name in ("", "..", ".csm") or name.endswith("/"):
        raise InputError(f"{name!r} names no file; try {command('new', 'clinic')}")
    path = Path(name.removesuffix(".csm") + ".csm")
    bundled = _BUNDLED.get(original or path.stem)
    files = {path: (bundled or _STARTER).read_bytes()}
    if bundled:
        files |= _data_files(bundled, path.parent)
    for each in files:
        if each.exists() or each.is_symlink():
            raise InputError(f"{each} already exists, so nothing was written")
    for each, content in files.items():
        each.parent.mkdir(parents=True, exist_ok=True)
        with each.open("xb") as file:
            file.write(content)
    what = f"a copy of the bundled study {bundled.stem}" if bundled else "a starter study"
    click.echo(f"Wrote {' and '.join(map(str, files))}: {what}.\nNext: {command('run', path)}")


def _data_files(study: Path, folder: Path) -> dict[Path, bytes]:
    """Those that the study reads, unless an earlier copy has left the same in the folder."""
    import clismo

    wanted = {
        folder / name: path.read_bytes() for name, path in clismo.load(study).data_files.items()
    }
    return {
        path: content
        for path, content in wanted.items()
        if not (path.is_file() and path.read_bytes() == content)
    }
