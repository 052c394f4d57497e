add_library(corcheck_absent SHARED stub.c)
target_compile_definitions(corcheck_absent PRIVATE IS_DEPENDENCY)
set_target_properties(corcheck_absent PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(corcheck_fault_missing_dependency MODULE stub.c)
target_link_libraries(corcheck_fault_missing_dependency corcheck_absent)
set_target_properties(corcheck_fault_missing_dependency PROPERTIES SKIP_BUILD_RPATH ON)

add_library(corcheck_fault_hidden_entry_point MODULE stub.c)
target_compile_definitions(corcheck_fault_hidden_entry_point PRIVATE HIDES_ENTRY_POINT)

add_library(corcheck_fault_undefined_symbol MODULE stub.c)
add_library(corcheck_fault_other_architecture MODULE stub.c $<$<BOOL:${CORCHECK_MUSL}>:relocation_musl.c>)

# OFFSET is where the file's header names its machine.
function(set_machine offset low high)
  add_custom_command(TARGET corcheck_fault_other_architecture POST_BUILD VERBATIM
    COMMAND Python3::Interpreter -c "import sys; f = open(sys.argv[1], 'r+b'); f.seek(${offset}); f.write(bytes([${low}, ${high}]))"
      $<TARGET_FILE:corcheck_fault_other_architecture>)
endfunction()

if(WIN32)
  target_link_libraries(corcheck_fault_other_architecture corcheck_absent)
  set_machine(0x84 0x64 0xAA) # arm64

  # It is linked against one version of a dependency, and deployed with another that lacks the function.
  add_library(corcheck_outdated MODULE stub.c)
  target_compile_definitions(corcheck_outdated PRIVATE HIDES_ENTRY_POINT)
  add_library(corcheck_current SHARED stub.c)
  target_compile_definitions(corcheck_current PRIVATE IS_DEPENDENCY)
  set_target_properties(corcheck_current PROPERTIES OUTPUT_NAME corcheck_outdated
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(corcheck_fault_undefined_symbol corcheck_current)
  return()
endif()

target_link_options(corcheck_fault_undefined_symbol PRIVATE -Wl,-z,now)
set_machine(18 243 0) # RISC-V

add_library(corcheck_fault_thread_storage MODULE stub.c)
target_compile_definitions(corcheck_fault_thread_storage PRIVATE HAS_THREAD_STORAGE)

# corcheck_fault_LIBC_build needs the library SONAME and no other, as a build for that C library does.
function(add_build_for libc soname)
  add_library(corcheck_${libc}_name SHARED stub.c)
  target_compile_definitions(corcheck_${libc}_name PRIVATE IS_DEPENDENCY)
  target_link_options(corcheck_${libc}_name PRIVATE -nostdlib LINKER:-soname,${soname})
  set_target_properties(corcheck_${libc}_name PROPERTIES NO_SONAME ON
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  add_library(corcheck_fault_${libc}_build MODULE stub.c)
  add_dependencies(corcheck_fault_${libc}_build corcheck_${libc}_name)
  target_link_options(corcheck_fault_${libc}_build PRIVATE
    -nostdlib LINKER:-z,now,--no-as-needed $<TARGET_FILE:corcheck_${libc}_name>)
endfunction()

add_build_for(musl libc.musl-x86_64.so.1)
add_build_for(glibc libc.so.6)
target_compile_definitions(corcheck_fault_glibc_build PRIVATE CALLS_GLIBC)

add_library(corcheck_fault_glibc_symbol MODULE stub.c)
target_compile_definitions(corcheck_fault_glibc_symbol PRIVATE CALLS_GLIBC)
target_link_options(corcheck_fault_glibc_symbol PRIVATE -Wl,-z,now)
