find_path(cholmod_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
find_library(cholmod_LIBRARY cholmod)
if(NOT cholmod_INCLUDE_DIR OR NOT cholmod_LIBRARY OR NOT TARGET sunder_apps)
  return()
endif()

include(scalar.cmake)

# The tests are judged by the peers too.
add_library(sunder_peer STATIC blocks.c cholmod_peer.c measure.c $<TARGET_OBJECTS:sunder_scalar>)
sunder_configure(sunder_peer)
target_include_directories(sunder_peer PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(sunder_peer SYSTEM PRIVATE ${cholmod_INCLUDE_DIR})
target_link_libraries(sunder_peer PUBLIC sunder_apps PRIVATE ${cholmod_LIBRARY})

add_executable(sunder_bench characters.c city.c main.c parts.c patterns.c snow.c split.c structure.c world.c)
sunder_configure(sunder_bench)
set_target_properties(sunder_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sunder_bench PRIVATE sunder_peer)
if(TARGET sunder_scenes)
  target_sources(sunder_bench PRIVATE siege.c)
  target_compile_definitions(sunder_bench PRIVATE HAS_SCENES)
  target_link_libraries(sunder_bench PRIVATE sunder_scenes)
endif()
