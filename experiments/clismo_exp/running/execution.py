"""One driver's turn at a result folder: run the plan, keep the files current, conclude."""

import contextlib
import os
from pathlib import Path
from time import monotonic

from clismo.ir.faults import RunError
from clismo.native import CompiledModel
from clismo_cluster import ClusterError, Executor, WorkerCrash
from clismo_exp.errors import InputError, OtherCourse, StudyFailed, command
from clismo_exp.plans.kinds import plan_for
from clismo_exp.plans.replicator import Replicator
from clismo_exp.results.findings import write_summaries
from clismo_exp.results.summary import held_rows
from clismo_exp.running.progress import Progress, Watcher
from clismo_exp.store.designs import write_best, write_designs, write_each_best, write_generations
from clismo_exp.store.handovers import folder_of
from clismo_exp.store.manifest import Manifest, Status
from clismo_exp.store.tracklog import TrackLog
from clismo_exp.study import Study, describe
from clismo_exp.wording import counted

SAVE_SECONDS = 2.0
_USUAL_COLUMNS = 3000  # more take long to write, whatever the rows, and are saved less often
_MOST_BEST_FILES = 1000
_TABLES_SHARE = 0.02  # of the driver's time, for rewriting the designs and generations


class Execution:
    """The caller holds the folder's lock."""

    def __init__(
        self,
        study: Study,
        folder: Path,
        manifest: Manifest,
        compiled: CompiledModel,
        executor: Executor,
        watcher: Watcher,
    ) -> None:
        self._study, self._folder, self._manifest = study, folder, manifest
        self._executor, self._watcher = executor, watcher
        self._began = monotonic()
        self._earlier_seconds = manifest.seconds
        self._save_seconds = SAVE_SECONDS * max(1, len(manifest.measures) / _USUAL_COLUMNS)
        self._next_save = self._next_tables = self._began + self._save_seconds / 4
        self._work = Replicator(
            study,
            folder,
            manifest,
            compiled,
            executor,
            watcher.notify,
            on_record=lambda record: self._tracks.add(record),
            on_tick=self._tick,
        )
        self._plan = plan_for(study)(self._work, manifest, self._elapsed)

    def run(self) -> None:
        """Whatever this raises, all finished work is stored first."""
        earlier = Manifest.read(self._folder)
        try:
            self._run()
        except InputError:  # a replay that went another way: the folder is not ours to change
            earlier.write(self._folder)
            raise
        except KeyboardInterrupt:
            self._stop("interrupted")
            raise
        except (StudyFailed, RunError, ClusterError, OSError) as error:
            message = self._explain(error)
            self._stop("failed", message)
            raise StudyFailed(message) from None
        finally:
            self._watcher.clear()

    def _run(self) -> None:
        manifest, plan, folder = self._manifest, self._plan, self._folder
        manifest.status, manifest.error = "running", None
        manifest.warnings = list(self._study.grid.warnings)
        if manifest.handovers:
            earlier = counted(manifest.spent_earlier * self._study.grid.size, "replication")
            manifest.warnings.append(
                f"the search took another course where it was resumed, so after {earlier} a new "
                "one went on from its best designs. The tables hold the new one, and "
                f"{folder_of(Path(), len(manifest.handovers))}/ the one before."
            )
        self._write_manifest()
        self._tracks = TrackLog(folder)
        try:
            self._work.run(plan.root())
        except BaseException:
            self._close_tracks()
            raise
        with self._work.storing() as held:
            self._close_tracks()
            if manifest.kind == "search" and self._work.replaying:  # it ended sooner than before
                raise OtherCourse(folder)
            rows = held_rows(held) if held else None
            findings = write_summaries(folder, manifest, self._work.failures, rows)
        plan.conclude(findings)
        manifest.warnings += plan.sampler.warnings() + findings.warnings()
        self._write_tables()
        if manifest.best is not None and manifest.kind != "run":
            write_best(folder, self._study, plan.design(manifest.best))
        if manifest.has_several_answers:
            numbers = manifest.best_designs[:_MOST_BEST_FILES]
            write_each_best(folder, self._study, {each: plan.design(each) for each in numbers})
        if self._study.options.log_clients:
            self._log_clients()
        manifest.status = "done"
        self._write_manifest()

    def _close_tracks(self) -> None:
        """A replay that did no work keeps the tracks of the driver that did."""
        if self._work.only_replayed:
            self._tracks.abandon()
        else:
            self._tracks.close(self._work.driver.snapshot())

    def _stop(self, status: Status, error: str | None = None) -> None:
        self._manifest.status, self._manifest.error = status, error
        for write in self._write_tables, self._write_manifest:
            with contextlib.suppress(OSError):  # a full disk must not hide why the study stopped
                write()

    def _explain(self, error: Exception) -> str:
        if isinstance(error, WorkerCrash) and error.span:
            place = self._work.locate(error.leaf.tag[1], error.span[0])
            return f"error: a replication crashed its worker again and again\n{place}"
        if isinstance(error, StudyFailed | RunError):
            return describe(self._study.model.source, error)
        what = str(error)
        if isinstance(error, OSError):
            why = os.strerror(error.errno) if error.errno else what
            what = f"cannot write to {self._folder}: {why}"
        resume = command("resume", self._folder)
        return f"error: {what}\nWhat was stored is safe. To go on: {resume}"

    def _elapsed(self) -> float:
        return self._earlier_seconds + monotonic() - self._began

    def _tick(self) -> None:
        work, plan, now = self._work, self._plan, monotonic()
        allowed = self._manifest.deadline
        left = allowed and allowed - self._elapsed()
        rate = work.computed / (now - self._began)
        self._watcher.update(Progress(work.done, plan.planned, rate, plan.leader, left))
        if now >= self._next_save:
            work.flush()
            if not work.only_replayed:
                self._tracks.show(work.driver.snapshot())
            if (start := monotonic()) >= self._next_tables:
                self._write_tables()
                self._next_tables = start + (monotonic() - start) / _TABLES_SHARE
            self._write_manifest()
            self._next_save = now + self._save_seconds

    def _write_tables(self) -> None:
        if self._work.replaying:
            return  # the earlier driver's have more
        plan, best = self._plan, set(self._manifest.chosen)
        write_designs(self._folder, plan.design_fields, plan.design_rows(), best)
        if self._study.kind == "search":
            write_generations(self._folder, self._plan.generations)

    def _write_manifest(self) -> None:
        manifest, work = self._manifest, self._work
        manifest.seconds = round(self._elapsed(), 3)
        manifest.workers = self._executor.workers
        if not work.replaying:  # until then, the earlier driver's figures are the later ones
            # Rows that came early count, unless a failure before them has made them void.
            manifest.done = work.accepted if manifest.status in ("done", "failed") else work.done
            manifest.planned = manifest.done if manifest.status == "done" else self._plan.planned
            manifest.leader = self._plan.leader
        manifest.write(self._folder)

    def _log_clients(self) -> None:
        from clismo_exp.plans.client_log import ClientLog

        work, began = self._work, monotonic()

        def show(done: int) -> None:
            rate = done / (monotonic() - began)
            self._watcher.update(Progress(done, work.reported_rows, rate, doing="client logs"))

        seconds_each = self._elapsed() * self._executor.workers / max(work.accepted, 1)
        compiled = self._study.model.compile(log=True, notify=self._watcher.notify)
        ClientLog(self._plan, compiled, self._executor, seconds_each, show).write()
