"""What the page can ask for, and who answers."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import Any
from urllib.parse import quote

from aiohttp import web

from clismo_exp.bundled import descriptions
from clismo_exp.editor.words import RULES
from clismo_exp.errors import InputError
from clismo_exp.studio import documents
from clismo_exp.studio.answers import answer_of
from clismo_exp.studio.assets import assets
from clismo_exp.studio.guard import POLICY, REPORT_POLICY
from clismo_exp.studio.pages import render
from clismo_exp.studio.runs import Runs
from clismo_exp.studio.workers import Worker
from clismo_exp.studio.workspace import Workspace

# Each line has a worker of its own, so that a long simulation holds up no keystroke.
_LANES = (
    ("editing.problems", "editing.completions", "editing.hover", "editing.definitions"),
    ("models.outline", "models.rewritten", "compiler.view"),
    ("what_if.figures",),
    ("playing.opening", "playing.window"),
    ("folders.listing", "folders.study", "folders.cluster"),
    ("folders.report", "folders.compare", "folders.export"),
)
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_TOLD_OF_RUNS = ("folders.listing", "folders.study")
_DOCUMENTS: tuple[Callable[..., Any], ...] = (
    documents.names,
    documents.create,
    documents.look,
    documents.keep_draft,
    documents.drop_draft,
    documents.save,
    documents.set_aside,
    documents.differences,
)


class Routes:
    def __init__(self, workspace: Workspace, first_file: str | None) -> None:
        self._workspace, self._first_file = workspace, first_file
        self._assets = assets()
        self._runs = runs = Runs(workspace)
        lanes = {lane: Worker(workspace.root) for lane in _LANES}
        self._workers = {task: worker for lane, worker in lanes.items() for task in lane}
        self._documents = {f"documents.{each.__name__}": each for each in _DOCUMENTS}
        self._commands: dict[str, Callable[..., str]] = {
            "runs.start": runs.start,
            "runs.resume": runs.resume,
            "runs.cancel": runs.cancel,
        }
        self._disk = ThreadPoolExecutor(1)  # one thread, so that two tabs' saves take turns

    def table(self, prefix: str) -> list[web.RouteDef]:
        return [
            web.get(f"{prefix}/", self._page),
            web.get(f"{prefix}/static/{{name:.+}}", self._asset),
            web.get(f"{prefix}/report", self._report),
            web.get(f"{prefix}/download", self._download),
            web.post(f"{prefix}/ask/{{task}}", self._ask),
        ]

    def warm_up(self) -> None:
        """Nobody waits for this, so nobody's impatience can stop the engine from compiling."""
        self._warming = asyncio.create_task(
            self._workers["what_if.figures"].ask("what_if.warm_up", {})
        )

    async def close(self) -> None:
        workers = set(self._workers.values())
        await asyncio.gather(self._runs.close(), *(worker.close() for worker in workers))
        self._disk.shutdown()

    async def _page(self, request: web.Request) -> web.Response:
        root = self._workspace.root
        settings = {"folder": str(root), "file": self._first_file, "rules": RULES}
        page = render("page", settings=settings, folder_name=root.name, studies=descriptions())
        return web.Response(text=page, content_type="text/html")

    async def _asset(self, request: web.Request) -> web.Response:
        if (read := self._assets.get(name := request.match_info["name"])) is None:
            raise web.HTTPNotFound
        return web.Response(text=read(), content_type=_TYPES[name.rpartition(".")[2]])

    async def _report(self, request: web.Request) -> web.FileResponse:
        return self._file(request, "report.html", {})

    async def _download(self, request: web.Request) -> web.FileResponse:
        name = quote(request.query.get("file", "").rpartition("/")[2], errors="replace")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        return self._file(request, ".xlsx", headers)

    def _file(self, request: web.Request, ending: str, headers: dict[str, str]) -> web.FileResponse:
        try:
            path = self._workspace.path(request.query.get("file", ""))
        except InputError as error:
            raise web.HTTPForbidden(text=str(error)) from None
        if not (path.name.endswith(ending) and path.is_file()):
            raise web.HTTPNotFound
        return web.FileResponse(path, headers={**headers, POLICY: REPORT_POLICY})

    async def _ask(self, request: web.Request) -> web.Response:
        try:
            arguments = dict(await request.json())
        except (ValueError, TypeError):
            raise web.HTTPBadRequest(text="The arguments must be a JSON object.") from None
        answer = await self._answer(request.match_info["task"], arguments)
        return web.Response(body=answer, content_type="application/json")

    async def _answer(self, task: str, arguments: dict[str, Any]) -> bytes:
        if task in self._documents:
            work = partial(self._documents[task], self._workspace, **arguments)
            done = asyncio.get_running_loop().run_in_executor(self._disk, answer_of, work)
            return await asyncio.shield(done)  # a tab that closes still gets its draft written
        if task in self._commands:
            return answer_of(partial(self._commands[task], **arguments))
        if task not in self._workers:
            raise web.HTTPNotFound
        if task in _TOLD_OF_RUNS:
            arguments["runs"] = {name: asdict(run) for name, run in self._runs.by_folder.items()}
        return await self._workers[task].ask(task, arguments)
