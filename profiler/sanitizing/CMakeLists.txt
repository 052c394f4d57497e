add_library(corcheck_sanitizing MODULE image.c library.c lookup.c signals.c tsan.c)
target_link_libraries(corcheck_sanitizing ${CMAKE_DL_LIBS})
target_compile_definitions(corcheck_sanitizing PRIVATE _GNU_SOURCE)
# dlsym needs its tail call to be a jump, in any type of build.
target_compile_options(corcheck_sanitizing PRIVATE -O2 -fno-sanitize=all)
target_link_options(corcheck_sanitizing PRIVATE -Wl,-z,now -Wl,-z,defs)
install(TARGETS corcheck_sanitizing LIBRARY DESTINATION lib/corcheck)
