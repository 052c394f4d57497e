# The hook stubs, for other profilers. This directory also builds alone, with only a C compiler.
cmake_minimum_required(VERSION 3.18)
project(corcheck_hooks VERSION 0.1.0 LANGUAGES C)

get_filename_component(checkout ../.. ABSOLUTE)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(convention ${CMAKE_SYSTEM_PROCESSOR})
elseif(WIN32 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(convention windows_x64)
endif()
set(stubs ${checkout}/asm/${convention}/hooks.S)
if(NOT EXISTS ${stubs})
  message(FATAL_ERROR "There are no hook stubs for ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

if(MSVC)
  enable_language(ASM_MASM)
  set(stubs ${checkout}/asm/${convention}/hooks.asm)
else()
  enable_language(ASM)
endif()

add_library(corcheck_hooks STATIC register.c ${stubs})
if(MSVC) # It names no C runtime, so it links with any.
  target_compile_options(corcheck_hooks PRIVATE $<$<COMPILE_LANGUAGE:C>:/Zl>)
elseif(MINGW) # The default model has sections that only MinGW's linker needs.
  target_compile_options(corcheck_hooks PRIVATE $<$<COMPILE_LANGUAGE:C>:-mcmodel=small>)
endif()
if(convention STREQUAL x86_64)
  target_sources(corcheck_hooks PRIVATE ${checkout}/asm/x86_64/wide.S ${checkout}/asm/x64_shared/vector_bytes.c)
endif()
add_library(corcheck::hooks ALIAS corcheck_hooks)
# Hidden, so that two profilers in one process each keep their own hooks.
set_target_properties(corcheck_hooks PROPERTIES
  EXPORT_NAME hooks C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_include_directories(corcheck_hooks PRIVATE ${checkout}
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(corcheck_hooks-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(corcheck_hooks.pc.in corcheck_hooks.pc @ONLY)

set(package lib/cmake/corcheck_hooks)
install(TARGETS corcheck_hooks EXPORT corcheck_hooks ARCHIVE DESTINATION lib)
install(EXPORT corcheck_hooks NAMESPACE corcheck:: FILE corcheck_hooks-config.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/corcheck_hooks-config-version.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/corcheck_hooks.pc DESTINATION lib/pkgconfig)
install(FILES corcheck_hooks.h DESTINATION include)
