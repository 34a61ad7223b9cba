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
