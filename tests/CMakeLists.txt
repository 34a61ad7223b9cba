find_library(cmocka_LIBRARY cmocka)
if(NOT cmocka_LIBRARY OR NOT TARGET sunder_peer)
  sunder_skip_without(SUNDER_TESTS "cmocka, CHOLMOD and POSIX threads")
endif()

add_library(sunder_check STATIC core/check.c core/field.c core/puppet.c core/stand.c core/troupe.c core/yard.c)
sunder_configure(sunder_check)
target_include_directories(sunder_check PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sunder_check PUBLIC sunder_peer ${cmocka_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS core/test_*.c)
if(NOT TARGET sunder_jolt AND NOT TARGET sunder_bullet)
  list(FILTER sources EXCLUDE REGEX "test_world")
endif()
if(NOT TARGET sunder_io)
  list(FILTER sources EXCLUDE REGEX "test_files")
endif()
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  sunder_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE sunder_check)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

if(TARGET test_files)
  target_link_libraries(test_files PRIVATE sunder_io)
  target_compile_definitions(test_files PRIVATE CORPUS="${PROJECT_SOURCE_DIR}/../shared/corpus")
endif()

foreach(name jolt bullet)
  if(TARGET sunder_${name})
    add_executable(test_${name} backends/test_${name}.cpp)
    sunder_configure(test_${name})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test_${name} PRIVATE sunder_apps sunder_conformance sunder_${name} sunder_${name}_engine)
    add_test(NAME test_${name} COMMAND test_${name})
  endif()
endforeach()

# These judge the tool with npm packages, which `./dev test` installs.
find_program(NODE node)
if(TARGET sunder_cli AND NODE AND EXISTS ${PROJECT_SOURCE_DIR}/node_modules)
  file(GLOB sources CONFIGURE_DEPENDS cli/*.test.js)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME cli_${name} COMMAND ${NODE} ${source} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT SUNDER=$<TARGET_FILE:sunder_cli> LABELS cli)
  endforeach()
endif()

if(NOT SUNDER_SANITIZE)
  add_test(NAME embed COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/embed ${CMAKE_CURRENT_BINARY_DIR}/embed
    --build-generator ${CMAKE_GENERATOR} --build-noclean --build-options -DBUILD_SHARED_LIBS=ON
    --test-command game)
endif()
if(CMAKE_CXX_COMPILER)
  add_test(NAME headers_as_cxx COMMAND ${CMAKE_CXX_COMPILER} -x c++ -fsyntax-only -Wall -Wpedantic -Werror
    ${PROJECT_SOURCE_DIR}/include/sunder/sunder.h ${PROJECT_SOURCE_DIR}/include/sunder/io.h
    ${PROJECT_SOURCE_DIR}/include/sunder/jolt.h ${PROJECT_SOURCE_DIR}/include/sunder/bullet.h)
endif()
