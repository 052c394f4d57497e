# Which system and C library the compiler builds for. It enables C++, whose compiler may depend on the answer.
#
#   CORCHECK_SYSTEM         linux or windows
#   CORCHECK_FOREIGN        the names of the others, as a pattern for corcheck_sources
#   CORCHECK_ASM            the folder of asm/ for its calling convention
#   CORCHECK_BIND_NOW       the linker's options for a library that runs inside hooks
#   CORCHECK_MUSL           the library is musl; C and assembly see CC_MUSL defined
#   CORCHECK_MUSL_ON_GLIBC  the compiler is glibc's own behind musl-gcc, and so are its libgcc and libstdc++
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdio.h CORCHECK_GLIBC)

string(TOLOWER ${CMAKE_SYSTEM_NAME} CORCHECK_SYSTEM)
set(CORCHECK_ASM ${PROJECT_SOURCE_DIR}/asm/${CMAKE_SYSTEM_PROCESSOR})
# Lazy binding would run the dynamic loader inside a hook.
set(CORCHECK_BIND_NOW -Wl,-z,now -Wl,-z,defs)

if(WIN32)
  set(CORCHECK_FOREIGN "linux|glibc|musl")
  set(CORCHECK_ASM ${PROJECT_SOURCE_DIR}/asm/windows_x64)
  set(CORCHECK_BIND_NOW "")
  set(CMAKE_SHARED_MODULE_PREFIX "")
  set(CMAKE_SHARED_LIBRARY_PREFIX "")
  # The first gives printf C's own formats. The second keeps bit-fields as the trace has them.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-mno-ms-bitfields>)
  include_directories(SYSTEM ${PROJECT_SOURCE_DIR}/profiler/os/windows/include)
  # A DLL then needs only Windows' own, and exports only what it marks.
  add_link_options(-static LINKER:--exclude-all-symbols,--no-insert-timestamp)
elseif(CORCHECK_GLIBC)
  set(CORCHECK_FOREIGN "musl|windows")
else()
  set(CORCHECK_FOREIGN "glibc|windows")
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
