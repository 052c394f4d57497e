# The small profilers of `repro gc-overload` and `overhead`. The reference logs too much to stand in.
add_library(corcheck_gc_watcher MODULE gc_watcher.c)
add_library(corcheck_stopwatch MODULE stopwatch.c entry_point.c notes.c)
add_library(corcheck_probe MODULE probe.c notes.c)
foreach(name gc_watcher stopwatch probe)
  target_link_libraries(corcheck_${name} cc_subject cc_trace)
  target_link_options(corcheck_${name} PRIVATE ${CORCHECK_BIND_NOW})
endforeach()
# The runtime closes the probe at once, and it has a note to make at exit.
target_link_options(corcheck_probe PRIVATE -Wl,-z,nodelete)
