corcheck_library(base base)
corcheck_library(il il cc_base)

if(CORCHECK_TESTS)
  add_subdirectory(tests)
endif()
