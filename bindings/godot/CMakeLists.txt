# The Godot addon. SUNDER_GODOT_API is a folder with the two files that Godot dumps; scripts/godot.sh makes it.
file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
file(GLOB_RECURSE scanned CONFIGURE_DEPENDS src/*.[ch] tests/native/*.c)
set(glue ${CMAKE_CURRENT_BINARY_DIR})
set(generator ${PROJECT_SOURCE_DIR}/build/bindings/godot/generator)
add_custom_command(OUTPUT ${glue}/godot_api.stamp BYPRODUCTS ${glue}/godot_api.h ${glue}/godot_api.c
  COMMAND node ${generator}/main.js ${SUNDER_GODOT_API}/extension_api.json ${glue} ${scanned}
  COMMAND ${CMAKE_COMMAND} -E touch ${glue}/godot_api.stamp
  DEPENDS ${scanned} ${SUNDER_GODOT_API}/extension_api.json generator/main.ts generator/types.ts VERBATIM)
add_custom_target(sunder_godot_glue DEPENDS ${glue}/godot_api.stamp)

add_library(sunder_godot_objects STATIC ${sources} ${glue}/godot_api.c)
add_dependencies(sunder_godot_objects sunder_godot_glue)
sunder_configure(sunder_godot_objects)
target_include_directories(sunder_godot_objects PUBLIC src ${glue} ${PROJECT_SOURCE_DIR}/src)
target_include_directories(sunder_godot_objects SYSTEM PUBLIC ${SUNDER_GODOT_API})
target_link_libraries(sunder_godot_objects PUBLIC sunder)

function(sunder_add_extension target)
  add_library(${target} MODULE ${ARGN})
  sunder_configure(${target})
  target_link_libraries(${target} PRIVATE sunder_godot_objects)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX .module LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Two extensions in one process must not take each other's functions.
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
  endif()
endfunction()

sunder_add_extension(sunder_godot src/extension.c)
sunder_add_extension(sunder_godot_checks EXCLUDE_FROM_ALL tests/native/conformance.c)
target_link_libraries(sunder_godot_checks PRIVATE sunder_conformance)

# Only scripts/godot-zip links this. As a target it has a compile command, which clang-tidy needs.
add_library(sunder_godot_cpu_model OBJECT EXCLUDE_FROM_ALL cpu_model.c)
sunder_configure(sunder_godot_cpu_model)
