# A game's project, which takes the core in with nothing but a C compiler.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C)
add_subdirectory(../.. sunder)
add_executable(game ../../examples/fracture.c)
set_target_properties(game PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(game PRIVATE -Wall -Wpedantic -Werror)
target_link_libraries(game PRIVATE sunder::sunder)
