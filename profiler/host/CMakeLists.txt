# What a program links is in the global scope of every library that it loads, the profiler too. So
# this links what `dotnet` links, in the same order, though it calls little of it. Without
# libstdc++ there, a profiler that has its own static copy binds to a mixture of the two.
add_executable(corcheck-host main.c ../os/loader.c ../os/program.c)
target_compile_definitions(corcheck-host PRIVATE _GNU_SOURCE)
target_link_libraries(corcheck-host cc_base
  -Wl,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0 stdc++ m gcc_s c)

# `dotnet` exports nothing. With -fPIE, x64 would give the program its own copy of `stderr`.
set_target_properties(corcheck-host PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(corcheck-host PRIVATE -fPIC)
target_link_options(corcheck-host PRIVATE -pie -Wl,-z,now)

# For `corcheck init`. A profiler may lean on the libraries that `dotnet` has loaded.
add_executable(corcheck-clsids clsids.c)
add_dependencies(corcheck-clsids api_table)
target_link_libraries(corcheck-clsids cc_os -Wl,--no-as-needed stdc++ m gcc_s)
