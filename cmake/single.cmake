# cmake -DFOLDER=... -DVERSION=... -P single.cmake writes the core as one sunder.c and one sunder.h.
cmake_minimum_required(VERSION 3.21)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)

# Appends a file once, after all that it includes.
function(append_file output path)
  get_property(done GLOBAL PROPERTY ${path})
  if(done)
    return()
  endif()
  set_property(GLOBAL PROPERTY ${path} ON)
  file(READ ${path} text)
  get_filename_component(folder ${path} DIRECTORY)
  string(REGEX MATCHALL "#include \"[^\"]+" includes "${text}")
  foreach(name IN LISTS includes)
    string(REPLACE "#include \"" "" name ${name})
    if(EXISTS ${folder}/${name})
      append_file(${output} ${folder}/${name})
    else()
      append_file(${output} ${root}/src/${name})
    endif()
  endforeach()
  string(REGEX REPLACE "#(pragma once|include (\"|<sunder/))[^\n]*\n" "" text "${text}")
  file(RELATIVE_PATH name ${root} ${path})
  file(APPEND ${output} "\n// ---- ${name}\n${text}")
  if(path MATCHES "\\.c$")
    string(REGEX MATCHALL "\n#define [A-Za-z0-9_]+" macros "${text}")
    list(TRANSFORM macros REPLACE "define" "undef")
    file(APPEND ${output} ${macros} "\n")
  endif()
endfunction()

file(READ ${root}/LICENSE licence)
set(banner "/* Sunder ${VERSION}, generated from its sources.\n\n${licence}*/\n")
file(WRITE ${FOLDER}/sunder.h "${banner}")
append_file(${FOLDER}/sunder.h ${root}/include/sunder/sunder.h)

file(WRITE ${FOLDER}/sunder.c "${banner}
// Compile this as C17 or C11. Fused multiply-adds and fast maths would break the exact predicates.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__ || defined(_M_FP_FAST)
#error \"Compile sunder.c without fast maths\"
#elif defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize(\"fp-contract=off\")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#include \"sunder.h\"

#define SUNDER_VERSION_STRING \"${VERSION}\"
")
file(GLOB_RECURSE sources ${root}/src/*.c)
foreach(source IN LISTS sources)
  append_file(${FOLDER}/sunder.c ${source})
endforeach()
