"""Why a search ended, and whether a single change would improve its answer."""

from collections.abc import Iterator

from clismo_exp.errors import command
from clismo_exp.present.answer.blocks import Line
from clismo_exp.results.reader import ResultFolder
from clismo_exp.wording import counted

_REASONS = {
    "converged": "It has converged: more work no longer improved the answer.",
    "enumerated": "It tried every design.",
    "budget": "It was ended by its budget.",
    "work": "It was ended by the default limit on work, before it had converged.",
    "time": "It was ended by the time budget.",
    "generations": "It was ended by max_iter.",
}


def ending(results: ResultFolder) -> Iterator[Line]:
    manifest = results.manifest
    reason = manifest.ended_by or (None if manifest.out_of_time_after is None else "time")
    if reason is None or manifest.status != "done":
        return
    sentences = [_REASONS[reason]]
    if manifest.best is not None and reason != "enumerated" and not manifest.guarantees:
        sentences.append(_single_changes(manifest.neighbours, manifest.random))
    yield Line(" ".join(sentences))
    if reason == "work" or (manifest.neighbours and manifest.neighbours["better"]):
        more = command("resume", results.folder, "--budget", 4 * manifest.done)
        yield Line(f"To search on: {more}", "aside")


def _single_changes(neighbours: dict[str, int] | None, random: bool) -> str:
    if neighbours is None:
        return "Single changes to the answer were not tested."
    if neighbours["better"]:
        return "At its end a single change was still better, and was made."
    if not neighbours["designs"]:
        return "No gene can be changed on its own."
    tested = f"{neighbours['designs']:,} tested"
    if not random:
        return f"No single change is better ({tested})."
    each = counted(neighbours["replications"], "replication")
    return f"No single change is clearly better ({tested}, on {each} each)."
