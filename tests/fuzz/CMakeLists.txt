# Each fuzz_NAME.c is a libFuzzer target. tests/suites/fuzz builds and runs them.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)

add_library(sunder_fuzzing STATIC EXCLUDE_FROM_ALL fuzz.c)
sunder_configure(sunder_fuzzing)
target_link_libraries(sunder_fuzzing PUBLIC sunder)

# What the core's targets share.
file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(sunder_fuzzing_core STATIC EXCLUDE_FROM_ALL ${sources} ${PROJECT_SOURCE_DIR}/apps/shared/shapes.c)
sunder_configure(sunder_fuzzing_core)
target_include_directories(sunder_fuzzing_core PUBLIC . .. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(sunder_fuzzing_core PUBLIC sunder_fuzzing sunder_bullet)

# What the targets for files share. Sites and the screening of models have no public way in.
file(GLOB sources CONFIGURE_DEPENDS files/*.c)
add_library(sunder_fuzzing_files STATIC EXCLUDE_FROM_ALL ${sources})
sunder_configure(sunder_fuzzing_files)
target_include_directories(sunder_fuzzing_files PUBLIC . ${PROJECT_SOURCE_DIR}/io ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sunder_fuzzing_files PUBLIC sunder_fuzzing sunder_io)

# Tracing comparisons finds the keywords of a text format. In geometry it only takes most of the time.
foreach(target sunder sunder_bullet sunder_fuzzing_core)
  target_compile_options(${target} PRIVATE $<$<BOOL:${SUNDER_FUZZ}>:-fno-sanitize-coverage=trace-cmp>)
endforeach()

foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  sunder_configure(${name})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  if(name MATCHES "^fuzz_(blobs|snapshots|logs|streams|fracture|slicing|calls)$")
    target_link_libraries(${name} PRIVATE sunder_fuzzing_core)
  else()
    target_link_libraries(${name} PRIVATE sunder_fuzzing_files)
  endif()
endforeach()
