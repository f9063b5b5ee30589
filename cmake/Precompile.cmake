# Precompiles precompiled.h, which halves Clang's time. GCC gains nothing from it.
#
# The result holds its own path. CMake would put it in the build folder, and then no two clones
# could share the compiler cache.
set(header ${CMAKE_CURRENT_LIST_DIR}/precompiled.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(MD5 ${header} digest)
set(copy ${WEIR_PRECOMPILE_IN}/${digest}.h)
if(NOT EXISTS ${copy}.pch)
  configure_file(${header} ${copy} COPYONLY)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_CXX_COMPILER}
    --target=${CMAKE_CXX_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT_COMPILE}
    --gcc-toolchain=${CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN} -isystem $ENV{CMAKE_PREFIX_PATH}/include
    -std=c++${CMAKE_CXX_STANDARD} -pthread -fpch-instantiate-templates -Xclang -fno-pch-timestamp
    -x c++-header ${copy} -o ${copy}.pch)
endif()
target_compile_options(weir_options INTERFACE "SHELL:-Xclang -include-pch -Xclang ${copy}.pch")
