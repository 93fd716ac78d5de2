"""The stated limits of a run. Each is a count, so a run passes or fails alike on any machine."""

MAX_CLIENTS = 5_000_000  # in the system at once, and in one batch
MAX_MEMORY = 4 << 30  # bytes that one replication may hold
MAX_EVENTS = 100_000_000_000  # in one replication, well before the order of ties would wrap

MAX_EVENTS_AT_ONE_TIME = 30_000_000
MAX_EVENTS_WITHOUT_COMPLETION = 50_000_000
MAX_DIVERSIONS = 1_000_000  # of one client at one time
MAX_SEND_DEPTH = 100  # of `send` in the `init()` of a client that is being sent

# A call of a model's function may use this much fuel. A simple operation uses one unit.
FUEL = 4_000_000_000
# Work inside functions counts towards the limits on events, so that these stay a matter of seconds.
FUEL_PER_EVENT = 64

MAX_STRING_BYTES = 256 << 20  # of the distinct strings that one replication makes
# How often a replication is looked at for these, and for deadlock.
EVENTS_BETWEEN_CHECKS = 1 << 16
# Lines of waiting clients that are bits of a word. Any further ones are ranked.
LINES_WITH_BITS = 12
# About so many histograms of waits fit a processor's own cache.
CACHED_HISTOGRAMS = 40
