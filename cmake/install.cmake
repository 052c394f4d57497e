# `cmake --install`: the C parts. profiler/hooks installs its own library, header and packages.
install(TARGETS corcheck_reference corcheck_faults corcheck_layer LIBRARY DESTINATION lib/corcheck)
if(NOT WIN32)
  install(TARGETS corcheck_inherit corcheck_watch LIBRARY DESTINATION lib/corcheck)
  install(TARGETS corcheck-trace RUNTIME DESTINATION bin)
endif()
