"""Running a study, in a worker that does nothing else. Its progress is read from its folder."""

import sys
from pathlib import Path

from clismo_cluster import Target, find_target
from clismo_cluster.config import CONFIG_NAME
from clismo_exp import api
from clismo_exp.errors import InputError, StudyFailed
from clismo_exp.running.launch import check_start
from clismo_exp.running.progress import Watcher
from clismo_exp.studio.tasks.loading import load, whole_number
from clismo_exp.studio.workspace import Workspace

ON_HEAD = "keeps its results on the head"


def start(
    workspace: Workspace,
    folder: str,
    file: str,
    text: str,
    simulation: str | None,
    changes: dict[str, str],
    kind: str,
    sweep: dict[str, str],
    where: str,
    counts: dict[str, str],
) -> None:
    """`kind` is run, sweep or search, and `where` is here or cluster."""
    if kind == "sweep" and not sweep:
        raise InputError("a sweep needs an attribute and its values, such as 3..8")
    model, out = load(workspace, file, text, simulation), workspace.path(folder)
    keywords: api.Keywords = {
        "mode": "optimize" if kind == "search" else "run",
        "set": {key: value for key, value in changes.items() if key not in sweep},
        "sweep": sweep,
        "out": out,
        "progress": False,
        "replications": whole_number("replications", counts.get("replications")),
        "budget": whole_number("the budget", counts.get("budget")),
        "seed": whole_number("the seed", counts.get("seed")),
    }
    if where == "here":
        api.run(model, **keywords)
    elif not (target := cluster_of(workspace)).is_jobs_api:
        api.submit(model, **keywords)
    else:
        from clismo_exp.running.remote import submit_job

        study = api.study_of(model, keywords)
        check_start(study, None, Watcher())
        _follow(target, *submit_job(target, study, Path(out.name), []))


def resume(workspace: Workspace, folder: str, budget: str) -> None:
    """Where `clismo-exp resume` would. A study that has no folder here is one on the head."""
    target = cluster_of(workspace)
    if target.is_jobs_api and not workspace.path(folder).exists():
        from clismo_exp.running.remote import resume_job

        _follow(target, *resume_job(target, Path(Path(folder).name), []))
    else:
        more = whole_number("the budget", budget)
        api.resume(workspace.result_folder(folder), budget=more, progress=False)


def cluster_of(workspace: Workspace) -> Target:
    """As the commands find it in this folder, which is the worker's current one."""
    workspace.path(CONFIG_NAME)  # which refuses a link that leads out of the folder
    return find_target()


def _follow(target: Target, job: str, folder: str) -> None:
    from clismo_cluster.on_ray.jobs import Jobs

    print(f"Job {job} {ON_HEAD}, in {folder}")
    jobs = Jobs(target)
    try:
        status = jobs.follow(job, sys.stdout.write)
    except KeyboardInterrupt:
        jobs.cancel(job)
        raise
    if status:
        raise StudyFailed(f"job {job} ended with exit status {status}")
