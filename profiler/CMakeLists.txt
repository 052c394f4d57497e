find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(from_table
  ${generated}/api/api.h ${generated}/trace/event_id.h ${generated}/trace/event_types.c
  ${generated}/log/events.h ${generated}/log/events.c ${generated}/reference/vtable.c
  ${generated}/layer/tables.h ${generated}/layer/tables.c ${generated}/layer/forwarders.c
  ${PROJECT_BINARY_DIR}/api.json)
file(GLOB table CONFIGURE_DEPENDS api/*.api api/*.py layer/rules/*.ini)
add_custom_command(OUTPUT ${from_table} DEPENDS ${table}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/api/generate.py ${PROJECT_BINARY_DIR}
  COMMENT "Generating code from the API table")
add_custom_target(api_table DEPENDS ${from_table})

file(GLOB catalogues CONFIGURE_DEPENDS layer/rules/*.ini faults/*.ini faults/inside/*.ini)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/catalogue.json DEPENDS api/catalogue.py ${catalogues}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/api/catalogue.py ${PROJECT_BINARY_DIR}/catalogue.json
  COMMENT "Generating the catalogue of rules and faults")
add_custom_target(catalogue ALL DEPENDS ${PROJECT_BINARY_DIR}/catalogue.json)

# Each library uses only those above it.
find_package(Threads REQUIRED)
include_directories(layer/watch/functions/${CORCHECK_SYSTEM})
corcheck_library(base base)
corcheck_library(os os cc_base Threads::Threads ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(cc_os PUBLIC ntdll)
endif()
corcheck_library(stacks os/stacks cc_os)
corcheck_library(asm ${CORCHECK_ASM})
corcheck_library(il il cc_base)
corcheck_library(trace trace cc_base cc_os)
corcheck_library(log log cc_trace cc_il)
corcheck_library(reference reference cc_log cc_asm)
corcheck_library(faults faults cc_reference m)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  corcheck_sources(shared_asm GLOB ${PROJECT_SOURCE_DIR}/asm/x64_shared/*.[cS])
  target_sources(cc_asm PRIVATE ${shared_asm})
  target_include_directories(cc_asm PRIVATE ${CORCHECK_ASM}) # each convention's own function.inc
endif()
file(GLOB il_parts CONFIGURE_DEPENDS il/*/*.c)
target_sources(cc_il PRIVATE ${il_parts})
corcheck_sources(system_parts GLOB os/*/*.c os/*/*/*.c os/*/*/*.S)
list(FILTER system_parts EXCLUDE REGEX "/stacks/|/unwind_tables\\.c$")
target_sources(cc_os PRIVATE ${system_parts})
corcheck_sources(system_stacks GLOB os/*/stacks/*.c)
target_sources(cc_stacks PRIVATE ${system_stacks})
target_compile_definitions(cc_os PRIVATE _GNU_SOURCE)
target_compile_definitions(cc_stacks PRIVATE _GNU_SOURCE)
corcheck_sources(inside_faults GLOB faults/inside/*.c faults/inside/*.cpp)
target_sources(cc_faults PRIVATE ${inside_faults})
set_property(SOURCE ${inside_faults} APPEND PROPERTY COMPILE_DEFINITIONS _GNU_SOURCE)
set_property(SOURCE faults/inside/stacks.c APPEND PROPERTY COMPILE_OPTIONS -fstack-protector-strong)
# Recording is slow unless its loops are vectorised, in any type of build.
set_property(SOURCE trace/pack.c APPEND PROPERTY COMPILE_OPTIONS -O3)
target_sources(cc_trace PRIVATE ${generated}/trace/event_types.c)
target_sources(cc_log PRIVATE ${generated}/log/events.c)
target_sources(cc_reference PRIVATE ${generated}/reference/vtable.c)
add_dependencies(cc_trace api_table)

# The layer has folders, and a new one needs no line here.
corcheck_sources(layer_sources GLOB_RECURSE layer/*.c)
list(FILTER layer_sources EXCLUDE REGEX "^layer/(library|allocation|opening_[a-z]+|inherit/.*|watch/shim/[^/]*)\\.c$")
add_library(cc_layer STATIC ${layer_sources} ${generated}/layer/tables.c ${generated}/layer/forwarders.c)
target_link_libraries(cc_layer PUBLIC cc_log cc_asm cc_stacks)

# The watch needs its tail calls to be jumps, in any type of build.
file(GLOB_RECURSE watch_sources CONFIGURE_DEPENDS layer/watch/*.c layer/inject/*.c)
set_source_files_properties(${watch_sources} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE COMPILE_OPTIONS -O2)

foreach(profiler reference faults layer)
  add_library(corcheck_${profiler} MODULE ${profiler}/library.c)
  # Faults and the layer's parts register themselves, so nothing refers to their files.
  target_link_libraries(corcheck_${profiler}
    -Wl,--whole-archive cc_${profiler} -Wl,--no-whole-archive)
  target_link_options(corcheck_${profiler} PRIVATE ${CORCHECK_BIND_NOW})
endforeach()

corcheck_sources(opening GLOB layer/opening_*.c)
target_sources(corcheck_layer PRIVATE ${opening})

# A sanitizer can watch only the blocks of its own malloc.
if(NOT CORCHECK_SANITIZE)
  target_sources(corcheck_layer PRIVATE layer/allocation.c)
  target_link_options(corcheck_layer PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
endif()

add_library(cc_subject OBJECT minimal/subject.c)
add_dependencies(cc_subject api_table)

add_subdirectory(hooks)
add_subdirectory(tests/subjects)
add_library(corcheck_empty_hooks MODULE bench/library.c)
target_link_libraries(corcheck_empty_hooks cc_reference)

corcheck_sources(inherit_sources GLOB_RECURSE layer/inherit/*.c)
if(WIN32)
  add_library(corcheck_witness MODULE ${inherit_sources})
  target_link_libraries(corcheck_witness cc_stacks)
  set_property(SOURCE os/windows/process/last_moments.c APPEND PROPERTY COMPILE_OPTIONS -O2) # it searches code
endif()

add_subdirectory(host)
add_subdirectory(repro)
add_subdirectory(faults/broken)
if(WIN32) # the rest is preloaded, or runs on the machine of the harness
  return()
endif()

# A subject's threads may still hold the layer's wrappers when the runtime unloads it.
target_link_options(corcheck_layer PRIVATE -Wl,-z,nodelete)

if(NOT CORCHECK_MUSL) # gcc has no sanitizers there
  add_subdirectory(faults/sanitized)
  add_subdirectory(sanitizing)
endif()

add_library(corcheck_inherit MODULE ${inherit_sources})
target_link_libraries(corcheck_inherit cc_os)
target_compile_definitions(corcheck_inherit PRIVATE _GNU_SOURCE)
# Every program of a command loads it, and its unwinder runs on a signal handler's small stack.
target_link_options(corcheck_inherit PRIVATE -static-libgcc ${CORCHECK_BIND_NOW})

corcheck_sources(shim_sources GLOB layer/watch/shim/*.c)
add_library(corcheck_watch MODULE ${shim_sources})
target_link_libraries(corcheck_watch ${CMAKE_DL_LIBS})
target_link_options(corcheck_watch PRIVATE ${CORCHECK_BIND_NOW})

if(CORCHECK_MUSL)
  target_link_libraries(corcheck_watch cc_os)
  set(hidden ${CMAKE_CURRENT_SOURCE_DIR}/layer/watch/shim/musl.map)
  target_link_options(corcheck_watch PRIVATE LINKER:--version-script=${hidden})
  set_target_properties(corcheck_watch PROPERTIES LINK_DEPENDS ${hidden})

  # libgcc's unwinder, linked in, with a search for tables that also gets through musl's frames.
  add_library(cc_unwinder OBJECT os/linux/musl/unwind_tables.c)
  target_compile_definitions(cc_unwinder PRIVATE _GNU_SOURCE)
  target_link_libraries(cc_unwinder PUBLIC cc_os gcc_eh)
  target_link_libraries(corcheck_layer cc_unwinder)
  target_link_libraries(corcheck_inherit cc_unwinder)
endif()

add_library(corcheck_many_sites MODULE bench/many_sites.c)
target_link_libraries(corcheck_many_sites cc_subject)

add_library(corcheck_slow_start MODULE bench/slow_start.c)
target_link_libraries(corcheck_slow_start cc_reference)

add_library(corcheck_empty_walk MODULE bench/empty_walk.c)
target_link_libraries(corcheck_empty_walk cc_reference)

add_library(corcheck_allocating MODULE bench/allocating.c bench/allocating_model.cpp)
target_link_libraries(corcheck_allocating cc_subject Threads::Threads)

add_executable(il-survey bench/il_survey.c bench/il_rewrites.c bench/assembly_file.c)
target_link_libraries(il-survey cc_log)

add_executable(il-scaling bench/il_scaling.c)
target_link_libraries(il-scaling cc_il)

corcheck_library(spill trace/spill cc_base cc_os)
corcheck_library(render trace/render cc_trace cc_spill)
add_executable(corcheck-trace trace/render/main.c)
target_link_libraries(corcheck-trace cc_render)

if(CORCHECK_TESTS)
  add_subdirectory(tests)
endif()

# The musl cell of a glibc machine uses the machine's own tools, and has no benchmarks.
if(CORCHECK_MUSL_ON_GLIBC)
  set_target_properties(corcheck_empty_hooks corcheck_many_sites corcheck_slow_start corcheck_empty_walk
    corcheck_allocating il-survey il-scaling corcheck-trace cc_render cc_spill
    corcheck_gc_watcher corcheck_stopwatch
    PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
