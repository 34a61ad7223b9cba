# The SIMD kernels once more, as plain code under other names.
add_library(sunder_scalar OBJECT ${sunder_SOURCE_DIR}/src/rig/skin.c ${sunder_SOURCE_DIR}/src/snow/kernels.c)
sunder_configure(sunder_scalar)
target_include_directories(sunder_scalar PRIVATE ${sunder_SOURCE_DIR}/include ${sunder_SOURCE_DIR}/src)
target_compile_definitions(sunder_scalar PRIVATE SUNDER_NO_SIMD= su_skin=scalar_skin su_snow_kernels=scalar_snow_kernels)
target_compile_options(sunder_scalar PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)
if(SUNDER_SANITIZE)
  target_compile_options(sunder_scalar PRIVATE -O0)
endif()
