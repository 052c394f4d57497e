# The wheel's data. corcheck/data gets the check files, and what the build has made.

get_directory_property(targets DIRECTORY profiler BUILDSYSTEM_TARGETS)
get_directory_property(folders DIRECTORY profiler SUBDIRECTORIES)
list(FILTER folders INCLUDE REGEX "/profiler/tests/")
set(unwanted "")
foreach(folder IN LISTS folders)
  get_directory_property(of_tests DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(APPEND unwanted ${of_tests})
endforeach()
foreach(target IN LISTS targets)
  get_target_property(sources ${target} SOURCES)
  if(sources MATCHES "^bench/")
    list(APPEND unwanted ${target})
  endif()
endforeach()
foreach(target IN LISTS unwanted)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()
if(CORCHECK_WHEEL_PART) # a build for another platform, below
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

# Builds the native parts again, into corcheck/data/NAME. The other arguments are the folders to pack.
function(corcheck_pack_twin name toolchain)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  include(ExternalProject)
  set(cross ${PROJECT_BINARY_DIR}/${name})
  # The flags in the environment are for the machine's own compiler.
  ExternalProject_Add(${name} SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${cross}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env
      --unset=CFLAGS --unset=CXXFLAGS --unset=ASMFLAGS --unset=LDFLAGS --unset=ASM
      ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${cross} -G ${CMAKE_GENERATOR}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
      -DCMAKE_TOOLCHAIN_FILE=${PROJECT_SOURCE_DIR}/cmake/${toolchain}
      -DPython3_EXECUTABLE=${Python3_EXECUTABLE} -DCORCHECK_WHEEL=ON -DCORCHECK_WHEEL_PART=ON
    BUILD_COMMAND ${CMAKE_COMMAND} --build ${cross} BUILD_ALWAYS ON INSTALL_COMMAND "")
  list(TRANSFORM ARGN PREPEND ${cross}/ OUTPUT_VARIABLE folders)
  corcheck_pack(${name} ${folders})
endfunction()

# The option NAME is on by default where the COMPILERS are. TWIN is the arguments of corcheck_pack_twin.
function(corcheck_offer_twin name purpose)
  cmake_parse_arguments(PARSE_ARGV 2 offer "" "" "COMPILERS;TWIN")
  set(possible OFF)
  # Other platforms' apps run only on such a machine.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT CORCHECK_MUSL)
    set(possible ON)
  endif()
  foreach(compiler IN LISTS offer_COMPILERS)
    string(MAKE_C_IDENTIFIER CORCHECK_${compiler} found)
    find_program(${found} ${compiler})
    if(NOT ${found})
      set(possible OFF)
    endif()
  endforeach()
  option(${name} "Include ${purpose}" ${possible})
  if(${name} AND NOT possible)
    list(JOIN offer_COMPILERS " and " needed)
    message(FATAL_ERROR "${name} needs ${needed}, on an x86_64 machine with glibc")
  elseif(${name})
    corcheck_pack_twin(${offer_TWIN})
  endif()
endfunction()

corcheck_offer_twin(CORCHECK_ARM64 "the arm64 libraries, for --arch arm64 under QEMU"
  COMPILERS aarch64-linux-gnu-gcc aarch64-linux-gnu-g++ TWIN arm64 aarch64.cmake lib bin)
corcheck_offer_twin(CORCHECK_WITH_MUSL "the musl libraries, for --os linux-musl on glibc"
  COMPILERS musl-gcc TWIN musl musl.cmake lib bin compat)
corcheck_offer_twin(CORCHECK_WINDOWS "the Windows DLLs, for --os windows under Wine"
  COMPILERS x86_64-w64-mingw32-gcc x86_64-w64-mingw32-g++ TWIN windows windows.cmake lib bin)
