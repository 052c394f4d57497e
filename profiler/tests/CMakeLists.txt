find_library(CMOCKA cmocka REQUIRED)
find_path(CMOCKA_HEADERS cmocka.h REQUIRED)

# A cross build is mostly wanted for its libraries, so it leaves these to the target unit_tests.
add_custom_target(unit_tests)
if(CMAKE_CROSSCOMPILING)
  set(on_demand EXCLUDE_FROM_ALL)
endif()

# Each test_*.c is a program. The other sources, and those for this architecture, support them.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
file(GLOB support CONFIGURE_DEPENDS *.c ${CMAKE_SYSTEM_PROCESSOR}/*.S)
list(REMOVE_ITEM support ${tests})
file(GLOB architecture_tests CONFIGURE_DEPENDS ${CMAKE_SYSTEM_PROCESSOR}/test_*.c)

add_library(cc_test_support STATIC ${on_demand} ${support})
target_include_directories(cc_test_support SYSTEM PUBLIC ${CMOCKA_HEADERS})
target_link_libraries(cc_test_support PUBLIC cc_reference cc_layer cc_render m ${CMOCKA})
target_include_directories(cc_test_support PUBLIC
  . ${CMAKE_SYSTEM_PROCESSOR} ${PROJECT_SOURCE_DIR}/asm/${CMAKE_SYSTEM_PROCESSOR})
target_compile_definitions(cc_test_support PUBLIC
  _GNU_SOURCE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

foreach(source ${tests} ${architecture_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${on_demand} ${source})
  add_dependencies(unit_tests ${name})
  target_link_libraries(${name} cc_test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Nothing refers to the layer's parts, since they register themselves.
target_link_libraries(test_id_table -Wl,--whole-archive cc_layer -Wl,--no-whole-archive)

add_library(cc_test_frames MODULE ${on_demand} stacks/frames.c)
add_dependencies(test_stacks cc_test_frames)
target_compile_definitions(test_stacks PRIVATE FRAMES_LIBRARY="$<TARGET_FILE:cc_test_frames>")

# ci/fuzz builds it in earnest, with clang. This keeps it compiling.
add_library(cc_fuzz_il OBJECT ${on_demand} fuzz/il.c)
add_library(cc_fuzz_trace OBJECT ${on_demand} fuzz/trace.c)
add_dependencies(cc_fuzz_trace api_table)
