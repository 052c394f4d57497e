# The small profilers of `repro gc-overload` and `overhead`. The reference logs too much to stand in.
set(names probe) # `exec --no-layer` needs it too
add_library(corcheck_probe MODULE probe.c notes.c)
if(NOT WIN32) # nothing is timed under Wine
  list(APPEND names gc_watcher stopwatch)
  add_library(corcheck_gc_watcher MODULE gc_watcher.c)
  add_library(corcheck_stopwatch MODULE stopwatch.c entry_point.c notes.c)
endif()
foreach(name ${names})
  target_link_libraries(corcheck_${name} cc_subject cc_trace)
  target_link_options(corcheck_${name} PRIVATE ${CORCHECK_BIND_NOW})
endforeach()
# The runtime closes the probe at once, and it has a note to make at exit.
if(WIN32)
  target_link_options(corcheck_probe PRIVATE -Wl,--undefined=cc_nodelete)
else()
  target_link_options(corcheck_probe PRIVATE -Wl,-z,nodelete)
endif()
