# Correct profilers to put under the layer. NAME.c, with any NAME/*.c, is libsubject_NAME.so.
add_library(cc_subject OBJECT subject.c)
add_dependencies(cc_subject api_table)

file(GLOB subjects CONFIGURE_DEPENDS *.c)
list(FILTER subjects EXCLUDE REGEX "/subject\\.c$")
foreach(source ${subjects})
  get_filename_component(name ${source} NAME_WE)
  file(GLOB parts CONFIGURE_DEPENDS ${name}/*.c)
  add_library(subject_${name} MODULE ${source} ${parts})
  target_link_libraries(subject_${name} cc_subject cc_asm Threads::Threads)
  target_compile_definitions(subject_${name} PRIVATE _GNU_SOURCE)
  target_link_options(subject_${name} PRIVATE -Wl,-z,now -Wl,-z,defs)
endforeach()
