"""What happened in a traced replication."""

from dataclasses import dataclass

from clismo.engine.observe.tracing import Happening
from clismo.engine.state import Client, Pool, Run, Server, Step
from clismo.native.codegen.layout import Layout
from clismo.semantics.types import CLIENT, SERVER, STEP

_SENTENCES = {
    Happening.ARRIVE: "{client} arrives",
    Happening.WAIT: "{client} waits at {step}, where the queue is now {waiting}",
    Happening.START: "{client} starts at {step}, on {server}",
    Happening.END: "{client} ends service at {step}, on {server}",
    Happening.BLOCK: "{client} is blocked, since {step} is full",
    Happening.UNBLOCK: "{client} is admitted to {step}",
    Happening.BALK: "{client} balks at {step}",
    Happening.REJECT: "{client} is rejected by {step}, which is full",
    Happening.RENEGE: "{client} reneges at {step}",
    Happening.INTERRUPT: "{client} is interrupted at {step}, on {server}",
    Happening.FAIL: "{server} of {step} fails while serving {client}",
    Happening.REPAIR: "{server} of {step} is repaired",
    Happening.KEEP: "{client} keeps {server} of {step}",
    Happening.RELEASE: "{client} releases {server} of {step}",
    Happening.TURNAROUND: "{server} of {step} begins its turnaround",
    Happening.READY: "{server} of {step} ends its turnaround",
    Happening.SHIFT: "a shift begins at {step}, with {on_duty} on duty",
    Happening.COMPLETE: "{client} completes",
    Happening.LOSE: "{client} is lost",
    Happening.WARMUP: "the warm-up ends, and the statistics start afresh",
}


@dataclass(frozen=True, slots=True)
class Event:
    """`kind` is "print" for the model's own output, else a word such as "start" or "renege"."""

    time: float
    kind: str
    client: str | None
    step: str | None
    server: str | None
    text: str

    def __str__(self) -> str:
        return f"{self.time:>14.4f}  {'print: ' if self.kind == 'print' else ''}{self.text}"


def server_label(layout: Layout, kind: int, number: int) -> str:
    return f"{layout.tables[SERVER].names[kind] if kind >= 0 else 'server'} {number}"


def read_event(layout: Layout, run: Run) -> Event:
    """The event that `engine.tracing.note` is reporting."""
    words = run.arguments
    happening, client, step, server = (
        Happening(words[0]),
        Client(words[1]),
        Step(words[2]),
        Server(words[3]),
    )
    who = f"{layout.tables[CLIENT].names[client.kind]} {client.number}" if client else None
    where = layout.tables[STEP].names[step.number] if step else None
    whom = server_label(layout, server.kind, server.number) if server else None
    counts = (
        {"waiting": step.queue.level, "on_duty": Pool(step.pool_address).on_duty} if step else {}
    )
    text = _SENTENCES[happening].format(client=who, step=where, server=whom, **counts)
    return Event(run.live.now / run.live.scale, happening.name.lower(), who, where, whom, text)
