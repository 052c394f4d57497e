# The misbehaving profiler with one instrumented file. As clang would, this leaves the sanitizer's
# runtime out, so that the build needs none.
foreach(sanitizer address thread undefined)
  set(target corcheck_fault_${sanitizer})
  add_library(${target}_part OBJECT ${sanitizer}.c)
  target_compile_options(${target}_part PRIVATE -fno-sanitize=all -fsanitize=${sanitizer})
  add_dependencies(${target}_part api_table)
  add_library(${target} MODULE ../library.c $<TARGET_OBJECTS:${target}_part>)
  target_link_libraries(${target} cc_faults)
endforeach()

# For its globals, gcc would put the directory of the build into the wheel.
if(CORCHECK_WHEEL)
  target_compile_options(corcheck_fault_address_part PRIVATE $<$<C_COMPILER_ID:GNU>:--param=asan-globals=0>)
endif()
