"""Says where clients are held, when a run can go no further."""

from clismo.engine.records.entities import Step
from clismo.engine.records.plans import Gate
from clismo.engine.state import Run
from clismo.native.codegen.layout import Placement
from clismo.semantics.types import STEP


class Standstill:
    def __init__(self, layout: Placement, run: Run) -> None:
        names = layout.tables[STEP].names if run.live.steps else ()
        self._steps = {name: run.live.steps[number] for number, name in enumerate(names)}
        self._has_shifts = any(step.own_pool.attendance for step in self._steps.values())

    def deadlocked_steps(self) -> list[str]:
        return [
            name
            for name, step in self._steps.items()
            if step.plan and (step.is_stuck or (step.pool and step.pool.is_short))
        ]

    def deadlock(self) -> str:
        where = f"deadlock at {', '.join(self.deadlocked_steps())}"
        resources = [n for n, s in self._steps.items() if not s.plan and s.pool and s.pool.is_short]
        if any(step.pool and self._awaits_repair(step) for step in self._steps.values()):
            held = ", ".join(resources) or "the repairers"
            return f"{where}: a repair waits for {held}, held by a service that cannot go on"
        down = [n for n, s in self._steps.items() if s.own_pool.is_short and s.own_pool.idle_down]
        if down:
            return (
                f"deadlock: the servers of {', '.join(down)} are down, and so are their repairers"
            )
        if resources:
            held = ", ".join(resources)
            return f"{where}: the clients there wait for {held}, which they hold between them"
        return f"{where}: every server is blocked or kept by a client that needs one of these steps"

    @staticmethod
    def _awaits_repair(step: Step) -> bool:
        server = step.pool.newest if step.pool.owner == step else None
        while server:
            if server.repair and server.repair.request.line and server.activity:
                return bool(server.activity.step and server.activity.step.is_stuck)
            server = server.older
        return False

    def holding_steps(self) -> list[str]:
        steps = self._steps.items()
        return [name for name, step in steps if step.queue.level or step.usage.busy.level]

    def causes(self) -> str:
        """What the waiting clients wait for, where that is not just a server."""
        causes = []
        for name, step in self._steps.items():
            if step.plan and step.queue.level and step.plan.gate != Gate.NONE:
                causes.append(f"; at {name} they wait for ready() to come true")
            if step.plan and step.queue.level and step.plan.is_batch:
                causes.append(f"; at {name} they wait for a batch that does not fill")
            needs_several = step.plan and (step.plan.needs.length or step.plan.asks_needs)
            if needs_several and step.queue.level and self._has_shifts:
                causes.append(f"; what they need at {name} may never be on duty together")
        return "".join(causes)
