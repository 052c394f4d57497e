if(WIN32)
  add_executable(corcheck-host main.c windows/witnessed.c)
  target_link_libraries(corcheck-host cc_os)
  add_executable(corcheck-start windows/start.c)
  target_link_libraries(corcheck-start cc_os)
  target_link_options(corcheck-host PRIVATE LINKER:--stack,0x180000) # as Microsoft's: each thread gets it
  add_executable(corcheck-stand-in stand_in_windows.c)
  target_link_libraries(corcheck-stand-in cc_os)
  add_executable(corcheck-relay relay_windows.c)
  target_link_libraries(corcheck-relay cc_os)
  add_executable(corcheck-clsids clsids.c)
  add_dependencies(corcheck-clsids api_table)
  target_link_libraries(corcheck-clsids cc_os)
  return()
endif()

# What a program links is in the global scope of every library that it loads, the profiler too. So
# this links what `dotnet` links, in the same order, though it calls little of it. Without
# libstdc++ there, a profiler that has its own static copy binds to a mixture of the two.
add_executable(corcheck-host main.c ../os/linux/hosting.c ../os/linux/loader.c ../os/linux/program.c)
target_compile_definitions(corcheck-host PRIVATE _GNU_SOURCE)
if(CORCHECK_MUSL)
  set(linked stdc++) # which brings libgcc_s
else()
  set(linked -l:libdl.so.2 -l:libpthread.so.0 stdc++ m gcc_s c)
endif()
target_link_libraries(corcheck-host cc_base -Wl,--no-as-needed ${linked})

# `dotnet` exports nothing. With -fPIE, x64 would give the program its own copy of `stderr`.
set_target_properties(corcheck-host PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(corcheck-host PRIVATE -fPIC)
target_link_options(corcheck-host PRIVATE -pie -Wl,-z,now)

# For `corcheck init`. A profiler may lean on the libraries that `dotnet` has loaded.
add_executable(corcheck-clsids clsids.c)
add_dependencies(corcheck-clsids api_table)
target_link_libraries(corcheck-clsids cc_os -Wl,--no-as-needed ${linked})

# The harness links the machine's libstdc++ and libgcc_s, and this library, into a folder `compat`
# beside its copies of the two programs. libstdc++ asks for glibc's loader, so that is the name.
if(CORCHECK_MUSL_ON_GLIBC)
  file(GLOB compat_sources CONFIGURE_DEPENDS compat/*.c)
  add_library(corcheck_compat MODULE ${compat_sources})
  set_target_properties(corcheck_compat PROPERTIES PREFIX "" OUTPUT_NAME ld-linux-x86-64 SUFFIX .so.2
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/compat C_VISIBILITY_PRESET default)
  target_compile_definitions(corcheck_compat PRIVATE _GNU_SOURCE)
  target_link_options(corcheck_compat PRIVATE LINKER:--hash-style=sysv,-z,separate-code,-z,defs)
  set_target_properties(corcheck-host corcheck-clsids PROPERTIES
    INSTALL_RPATH $ORIGIN/compat BUILD_WITH_INSTALL_RPATH ON)
endif()
