# The wheel's data. corcheck/data gets the check files, and what the build has made.

get_directory_property(targets DIRECTORY profiler BUILDSYSTEM_TARGETS)
get_directory_property(unwanted DIRECTORY profiler/tests/subjects BUILDSYSTEM_TARGETS)
foreach(target IN LISTS targets)
  get_target_property(sources ${target} SOURCES)
  if(sources MATCHES "^bench/")
    list(APPEND unwanted ${target})
  endif()
endforeach()
set_target_properties(${unwanted} PROPERTIES EXCLUDE_FROM_ALL ON)
if(CORCHECK_WHEEL_PART) # the arm64 build below
  return()
endif()

function(corcheck_pack destination)
  cmake_parse_arguments(PARSE_ARGV 1 pack "" "MATCHING" "")
  if(pack_MATCHING)
    set(filter FILES_MATCHING PATTERN ${pack_MATCHING})
  endif()
  install(DIRECTORY ${pack_UNPARSED_ARGUMENTS} DESTINATION corcheck/data/${destination}
    COMPONENT wheel USE_SOURCE_PERMISSIONS ${filter})
endfunction()

corcheck_pack(checks checks/ MATCHING *.check)
corcheck_pack(native ${PROJECT_BINARY_DIR}/lib ${PROJECT_BINARY_DIR}/bin)
install(FILES ${PROJECT_BINARY_DIR}/api.json ${PROJECT_BINARY_DIR}/catalogue.json
  DESTINATION corcheck/data/native COMPONENT wheel)

set(CORCHECK_SERVER AUTO CACHE STRING "Include the app of `repro gc-overload`: ON, OFF or AUTO")
set(managed ${PROJECT_BINARY_DIR}/managed)
add_custom_target(apps ALL VERBATIM COMMENT "Building the apps"
  COMMAND ${CMAKE_COMMAND} -DAPPS=${PROJECT_SOURCE_DIR}/apps -DOUT=${managed}
    -DSERVER=${CORCHECK_SERVER} -P ${CMAKE_CURRENT_LIST_DIR}/apps.cmake)
corcheck_pack(. ${managed}/apps ${managed}/server)

find_program(CORCHECK_ARM64_CC aarch64-linux-gnu-gcc)
find_program(CORCHECK_ARM64_CXX aarch64-linux-gnu-g++)
set(can_cross OFF)
if(CORCHECK_ARM64_CC AND CORCHECK_ARM64_CXX AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(can_cross ON)
endif()
option(CORCHECK_ARM64 "Include the arm64 libraries, for --arch arm64 under QEMU" ${can_cross})
if(CORCHECK_ARM64)
  if(NOT can_cross)
    message(FATAL_ERROR "CORCHECK_ARM64 needs aarch64-linux-gnu-gcc and -g++, on an x86_64 machine")
  endif()
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  include(ExternalProject)
  set(cross ${PROJECT_BINARY_DIR}/arm64)
  # The flags in the environment are for the machine's own compiler.
  ExternalProject_Add(arm64 SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${cross}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env
      --unset=CFLAGS --unset=CXXFLAGS --unset=ASMFLAGS --unset=LDFLAGS --unset=ASM
      ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${cross} -G ${CMAKE_GENERATOR}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
      -DCMAKE_TOOLCHAIN_FILE=${CMAKE_CURRENT_LIST_DIR}/aarch64.cmake
      -DPython3_EXECUTABLE=${Python3_EXECUTABLE} -DCORCHECK_WHEEL=ON -DCORCHECK_WHEEL_PART=ON
    BUILD_COMMAND ${CMAKE_COMMAND} --build ${cross} BUILD_ALWAYS ON INSTALL_COMMAND "")
  corcheck_pack(arm64 ${cross}/lib ${cross}/bin)
endif()
