find_package(Threads)
if(NOT CMAKE_USE_PTHREADS_INIT)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS shared/pool.c shared/backends.c shared/cover.c shared/shapes.c demos/models/*.c)
add_library(sunder_apps STATIC ${sources})
sunder_configure(sunder_apps)
target_include_directories(sunder_apps PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(sunder_apps PUBLIC _POSIX_C_SOURCE=200809L)
target_link_libraries(sunder_apps PUBLIC sunder Threads::Threads
  $<TARGET_NAME_IF_EXISTS:sunder_jolt> $<TARGET_NAME_IF_EXISTS:sunder_bullet>)

if(NOT TARGET sunder_io)
  return()
endif()
enable_language(CXX)
sunder_find_libraries(SUNDER_IO NAMES SDL2 epoxy webp webpmux imgui
  HEADERS SDL.h epoxy/egl.h webp/decode.h webp/mux.h imgui.h)

# Each shader becomes an array of bytes.
file(GLOB shaders CONFIGURE_DEPENDS shared/render/shaders/*
  ${PROJECT_SOURCE_DIR}/bindings/godot/addon/shaders/wound_surface.gdshaderinc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
set(text "")
foreach(shader IN LISTS shaders)
  get_filename_component(name ${shader} NAME)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${shader} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND text "static const char SHADER_${name}[] = {${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT generated/shaders.h CONTENT "${text}")

file(GLOB sources CONFIGURE_DEPENDS shared/scene/*.c demos/*.c)
add_library(sunder_scenes STATIC ${sources})
sunder_configure(sunder_scenes)
target_link_libraries(sunder_scenes PUBLIC sunder_io sunder_apps)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c sandbox/*.c sandbox/ui/*.cpp shared/bake.c shared/render/*.c shared/view/*.c)
add_executable(sunder_cli ${sources})
sunder_configure(sunder_cli)
set_target_properties(sunder_cli PROPERTIES OUTPUT_NAME sunder)
target_include_directories(sunder_cli SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(sunder_cli PRIVATE sunder_scenes ${CMAKE_DL_LIBS})
sunder_use_libraries(sunder_cli jansson imgui stb SDL2 epoxy webp webpmux)
