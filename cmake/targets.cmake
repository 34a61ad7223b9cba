# What every target of the project shares.
function(sunder_configure target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 17 C_EXTENSIONS OFF CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /fp:precise)
    return()
  endif()
  # Fused multiply-adds and fast maths round differently from one platform to the next.
  target_compile_options(${target} PRIVATE
    -fno-fast-math -ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wconversion
    $<$<BOOL:${SUNDER_WERROR}>:-Werror>)
  if(MINGW)
    # Its isfinite() sets this off on every double.
    target_compile_options(${target} PRIVATE -Wno-float-conversion)
  endif()
  if(SUNDER_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${SUNDER_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${SUNDER_SANITIZE})
  endif()
endfunction()

# Makes the static library `target` and its twin `target`_shared. sunder::`name` is one of the two.
function(sunder_add_library target name)
  add_library(${target} STATIC ${ARGN})
  if(WIN32)
    # What a DLL exports is decided when it is compiled.
    add_library(${target}_shared SHARED ${ARGN})
    target_include_directories(${target}_shared PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${target}_shared PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${target}_static)
    set_target_properties(${target}_shared PROPERTIES PREFIX "")
  else()
    add_library(${target}_shared SHARED $<TARGET_OBJECTS:${target}>)
    add_dependencies(${target}_shared ${target})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name}_static)
  set_target_properties(${target}_shared PROPERTIES OUTPUT_NAME ${target} EXPORT_NAME ${name}_shared
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} DEFINE_SYMBOL SUNDER_EXPORTS)
  if(NOT target STREQUAL "sunder")
    set_target_properties(${target}_shared PROPERTIES LINKER_LANGUAGE CXX)
  endif()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # The C++ library's templates would be exported too.
    target_link_options(${target}_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  endif()
  foreach(kind "" _shared)
    sunder_configure(${target}${kind})
    if(NOT target STREQUAL "sunder")
      target_link_libraries(${target}${kind} PUBLIC sunder${kind})
    endif()
    if(NOT SUNDER_INSTALL AND NOT kind STREQUAL sunder_linkage)
      set_target_properties(${target}${kind} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endforeach()
  add_library(sunder::${name} ALIAS ${target}${sunder_linkage})
endfunction()

# Leaves the calling folder out, or stops if `switch` insists on it.
macro(sunder_skip_without switch what)
  if(${switch} STREQUAL "AUTO")
    message(STATUS "Sunder: ${switch} is off, for want of ${what}")
    return()
  endif()
  message(FATAL_ERROR "${switch} needs ${what}")
endmacro()

# sunder_find_libraries(SWITCH NAMES ... HEADERS ...) leaves the calling folder out unless all are there.
macro(sunder_find_libraries switch)
  cmake_parse_arguments(wanted "" "" "NAMES;HEADERS" ${ARGN})
  set(missing "")
  foreach(name header IN ZIP_LISTS wanted_NAMES wanted_HEADERS)
    find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
    find_library(${name}_LIBRARY ${name})
    if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
      list(APPEND missing ${name})
    endif()
  endforeach()
  if(missing)
    list(JOIN missing ", " missing)
    sunder_skip_without(${switch} "${missing}")
  endif()
endmacro()

# Once installed, a static library names what it needs and leaves the finding to the linker.
function(sunder_use_libraries target)
  foreach(name IN LISTS ARGN)
    target_include_directories(${target} SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${${name}_LIBRARY}> $<INSTALL_INTERFACE:${name}>)
  endforeach()
endfunction()
