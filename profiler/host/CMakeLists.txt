add_executable(corcheck-host main.c)
target_link_libraries(corcheck-host cc_os)
