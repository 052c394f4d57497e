find_library(CMOCKA cmocka REQUIRED)

# Each test_AREA_*.c is a program, linked with the library cc_AREA and the AREA_* support files.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "^test_([a-z]+).*" "\\1" area ${name})
  file(GLOB support CONFIGURE_DEPENDS ${area}_*.c ${CMAKE_SYSTEM_PROCESSOR}/${area}_*.S)
  add_executable(${name} ${source} ${support})
  target_link_libraries(${name} cc_${area} ${CMOCKA})
  add_test(NAME ${name} COMMAND ${name})
endforeach()
