"""The names of a run's files, in a directory of its own."""

TRACE = "trace"  # written by the reference or the misbehaving profiler
LAYER_TRACE = "layer-trace"
COMPANION_TRACE = "companion-trace"
OTHER_TRACE = "other-trace"  # the companion's or a later attach's, once it has been compared
OUTPUT = "output.log"
MAPPINGS = "mappings"  # the app's, copied by itself
RESULT = "result.log"  # what a scenario's app says of itself
JOURNAL = "shapes.log"  # and the corpus's app, of each shape's turns
NEWS = "layer-news."  # and a process ID: the layer adds a line to it for each detach
WITNESS = "witness."  # and a process ID: the notes on how it ended

CANONICAL_LOG = "canonical.log"
TEXT_LOG = "text.log"
HEAP_LOG = "heap.log"
OTHER_LOG = "other.log"
FIRST_CANONICAL_LOG = "first-canonical.log"  # with --repeat, the log that a later one differs from
