cmake_minimum_required(VERSION 3.18)
project(corcheck VERSION 0.1.0 LANGUAGES C ASM)
include(cmake/system.cmake)

option(CORCHECK_TESTS "Build the cmocka tests" OFF)
# A user's compiler may have warnings that ours lacks.
option(CORCHECK_WERROR "Treat warnings as errors" ${CORCHECK_TESTS})
option(CORCHECK_SANITIZE "Build with ASan and UBSan" OFF)
option(CORCHECK_WHEEL "Build what the Python package holds; pyproject.toml sets this" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wmissing-prototypes>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>")
if(CORCHECK_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(CORCHECK_WHEEL)
  # Enough for a finding's function, file and line, with no trace of the directory of the build.
  add_compile_options(-g1 -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -ffile-prefix-map=${PROJECT_BINARY_DIR}=.)
endif()
if(CORCHECK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(profiler ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

# The files that match the patterns, less those for other systems: NAME_SYSTEM.c, and all in a folder SYSTEM.
function(corcheck_sources variable command)
  file(${command} found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  list(FILTER found EXCLUDE REGEX "(^|/|_)(${CORCHECK_FOREIGN})(/|\\.[a-zA-Z]+$)")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# A static library cc_NAME made of the source files in DIRECTORY, less any entry point.
function(corcheck_library name directory)
  corcheck_sources(sources GLOB ${directory}/*.c ${directory}/*.cpp ${directory}/*.S)
  list(FILTER sources EXCLUDE REGEX "/(library|main)\\.c$")
  add_library(cc_${name} STATIC ${sources})
  target_link_libraries(cc_${name} PUBLIC ${ARGN})
endfunction()

if(CORCHECK_TESTS)
  enable_testing()
endif()
add_subdirectory(profiler)

if(CORCHECK_WHEEL)
  include(cmake/wheel.cmake)
else()
  include(cmake/install.cmake)
endif()
