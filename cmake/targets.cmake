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
  if(SUNDER_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${SUNDER_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${SUNDER_SANITIZE})
  endif()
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

function(sunder_use_libraries target)
  foreach(name IN LISTS ARGN)
    target_include_directories(${target} SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${${name}_LIBRARY})
  endforeach()
endfunction()
