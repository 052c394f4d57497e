# Which C library the compiler builds for. It enables C++, whose compiler may depend on the answer.
#
#   CORCHECK_LIBC           glibc or musl; CORCHECK_OTHER_LIBC is the one that it is not
#   CORCHECK_MUSL           the library is musl; C and assembly see CC_MUSL defined
#   CORCHECK_MUSL_ON_GLIBC  the compiler is glibc's own behind musl-gcc, and so are its libgcc and libstdc++
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdio.h CORCHECK_GLIBC)

if(CORCHECK_GLIBC)
  set(CORCHECK_LIBC glibc)
  set(CORCHECK_OTHER_LIBC musl)
else()
  set(CORCHECK_LIBC musl)
  set(CORCHECK_OTHER_LIBC glibc)
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    message(FATAL_ERROR "corcheck supports musl on x86_64 only, and this build is for ${CMAKE_SYSTEM_PROCESSOR}")
  endif()
  set(CORCHECK_MUSL ON)
  add_compile_definitions(CC_MUSL)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE machine)
  if(NOT machine MATCHES musl)
    set(CORCHECK_MUSL_ON_GLIBC ON)
    # There is no musl-g++, but gcc compiles C++ that needs no headers of libstdc++.
    set(CMAKE_CXX_COMPILER ${CMAKE_C_COMPILER})
  endif()
endif()
enable_language(CXX)

# What a real musl toolchain does by itself. It indexes the unwind tables, and links these two
# libraries where they are needed.
if(CORCHECK_MUSL_ON_GLIBC)
  add_link_options(LINKER:--eh-frame-hdr)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libgcc_s.so.1
    OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(CMAKE_C_STANDARD_LIBRARIES "-Wl,--allow-shlib-undefined,--as-needed ${libgcc}")
  set(CMAKE_CXX_STANDARD_LIBRARIES "-Wl,--as-needed -lstdc++ ${CMAKE_C_STANDARD_LIBRARIES}")
endif()
