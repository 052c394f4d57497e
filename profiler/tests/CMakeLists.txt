find_library(CMOCKA cmocka REQUIRED)

# Each test_*.c is a program. The other sources, and those for this architecture, support them.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
file(GLOB support CONFIGURE_DEPENDS *.c ${CMAKE_SYSTEM_PROCESSOR}/*.S)
list(REMOVE_ITEM support ${tests})
file(GLOB architecture_tests CONFIGURE_DEPENDS ${CMAKE_SYSTEM_PROCESSOR}/test_*.c)

add_library(cc_test_support STATIC ${support})
target_link_libraries(cc_test_support PUBLIC cc_reference cc_layer cc_render ${CMOCKA})
target_include_directories(cc_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/asm/${CMAKE_SYSTEM_PROCESSOR})
target_compile_definitions(cc_test_support PUBLIC
  _GNU_SOURCE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

foreach(source ${tests} ${architecture_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} cc_test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# ci/fuzz builds it in earnest, with clang. This keeps it compiling.
add_library(cc_fuzz_il OBJECT fuzz/il.c)
add_library(cc_fuzz_trace OBJECT fuzz/trace.c)
add_dependencies(cc_fuzz_trace api_table)

add_subdirectory(subjects)
