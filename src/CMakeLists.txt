file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
sunder_add_library(sunder sunder ${sources})
target_include_directories(sunder PRIVATE .)
target_compile_definitions(sunder PRIVATE SUNDER_VERSION_STRING="${PROJECT_VERSION}")
foreach(target sunder sunder_shared)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  if(UNIX)
    target_link_libraries(${target} PUBLIC m)
  endif()
endforeach()

set(single ${PROJECT_BINARY_DIR}/single)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h ${PROJECT_SOURCE_DIR}/include/*.h)
add_custom_command(OUTPUT ${single}/sunder.c ${single}/sunder.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${single} -DVERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/single.cmake
  DEPENDS ${sources} ${headers} ${PROJECT_SOURCE_DIR}/cmake/single.cmake VERBATIM)
add_custom_target(sunder_single DEPENDS ${single}/sunder.c)

if(SUNDER_COVERAGE)
  target_compile_options(sunder PRIVATE -O2 -fprofile-instr-generate -fcoverage-mapping)
  target_link_options(sunder INTERFACE -fprofile-instr-generate)
  target_link_options(sunder_shared PRIVATE -fprofile-instr-generate)
elseif(SUNDER_SANITIZE MATCHES address)
  # Sanitizers slow these kernels most.
  set_source_files_properties(snow/kernels.c PROPERTIES COMPILE_OPTIONS -O2)
endif()
