# The small profilers of `repro gc-overload`. The reference logs too much to stand in for them.
foreach(name gc_watcher stopwatch)
  add_library(corcheck_${name} MODULE ${name}.c )
  target_link_libraries(corcheck_${name} cc_subject cc_trace)
  target_link_options(corcheck_${name} PRIVATE -Wl,-z,now -Wl,-z,defs)
endforeach()
