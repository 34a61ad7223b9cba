# The core's tests that need no file, thread, peer or physics engine, for any toolchain. See ../suites/platforms.
cmake_minimum_required(VERSION 3.21)
project(platforms LANGUAGES C)
set(root ${PROJECT_SOURCE_DIR}/../..)
add_subdirectory(${root} sunder)
enable_testing()

set(sources bench/blocks.c apps/demos/models/mannequin.c apps/shared/shapes.c bench/measure.c
  tests/core/check.c tests/core/snow_fixture.c tests/core/character_fixture.c
  tests/core/structure_fixture.c tests/core/part_fixture.c tests/core/rig_fixture.c tests/core/cut_fixture.c)
list(TRANSFORM sources PREPEND ${root}/)
include(${root}/bench/scalar.cmake)
add_library(check STATIC ${sources} $<TARGET_OBJECTS:sunder_scalar>)
target_include_directories(check PUBLIC . ${root}/apps ${root}/bench ${root}/src)
target_compile_definitions(check PUBLIC SUNDER_TESTS_ALONE _POSIX_C_SOURCE=200809L)
target_compile_options(check PUBLIC -ffp-contract=off)
target_link_libraries(check PUBLIC sunder)

file(GLOB sources CONFIGURE_DEPENDS ${root}/tests/core/test_*.c)
list(FILTER sources EXCLUDE REGEX "test_(world|files|siege|threads)")
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE check)
  target_compile_options(${name} PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
include(hashes.cmake)
