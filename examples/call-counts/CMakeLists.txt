cmake_minimum_required(VERSION 3.18)
project(call_counts LANGUAGES C)

find_package(corcheck_hooks 0.1 REQUIRED)
add_library(call_counts MODULE call_counts.c)
target_link_libraries(call_counts PRIVATE corcheck::hooks)
