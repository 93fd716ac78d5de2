"""What follows from a model's text without running it."""

from typing import Any

from clismo import Model
from clismo.frontend import rewrite, simulation_names
from clismo.syntax.diagnostics import ModelError
from clismo.syntax.source import Source
from clismo_exp.editor.help import problem
from clismo_exp.errors import InputError
from clismo_exp.present.animation import scene
from clismo_exp.studio.pages import render
from clismo_exp.studio.tasks.controls import controls_of
from clismo_exp.studio.tasks.loading import load
from clismo_exp.studio.workspace import Workspace


def outline(workspace: Workspace, file: str, text: str, simulation: str | None) -> dict[str, Any]:
    """The diagram and the controls; or else the errors, among them those in attributes' values."""
    try:
        names = simulation_names(Source(file, text))
        chosen = simulation if simulation in names else next(iter(names), None)
        model = load(workspace, file, text, chosen)
    except ModelError as error:
        return {"problems": [problem(each)._asdict() for each in error.diagnostics]}
    controls = controls_of(model)
    return {
        "simulations": names,
        "simulation": model.name,
        **_diagram(model),
        "controls": render("controls", controls=controls),
        "readsData": bool(model.data_files),
        "keys": [each.key for each in controls],
    }


def _diagram(model: Model) -> dict[str, Any]:
    try:
        return {"scene": scene(model, model.design())}
    except InputError as error:  # it is too large
        return {"whyNoScene": str(error)}


def rewritten(
    workspace: Workspace, file: str, text: str, simulation: str | None, changes: dict[str, str]
) -> str:
    model = load(workspace, file, text, simulation)
    return rewrite(model.source, changes, families=model.program.families)
