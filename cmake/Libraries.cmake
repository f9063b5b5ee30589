add_library(weir_options INTERFACE)
target_include_directories(weir_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(weir_options INTERFACE
  -Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Wimplicit-fallthrough
  -Wno-missing-field-initializers)  # Designated initialisers leave defaults out on purpose.
target_link_libraries(weir_options INTERFACE Threads::Threads)
target_link_options(weir_options INTERFACE LINKER:--as-needed)
if(WEIR_SANITIZE)
  target_compile_options(weir_options INTERFACE
    -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(weir_options INTERFACE -fsanitize=address,undefined)
endif()

if(WEIR_BUILD_TESTS)
  enable_testing()
  include(GoogleTest)
  add_custom_target(unit_tests)
endif()

# weir_library(NAME [USES library...] [LINKS target...])
#
# Makes src/NAME the library weir_NAME, and its *_test.cpp files the program NAME_test.
# USES names other folders; LINKS names outside libraries.
function(weir_library name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "(_test|/test_[^/]*)\\.cpp$")
  list(REMOVE_ITEM tests ${sources})
  list(TRANSFORM ARG_USES PREPEND weir_)

  add_library(weir_${name} STATIC ${sources})
  target_link_libraries(weir_${name} PUBLIC weir_options ${ARG_USES} ${ARG_LINKS})

  if(WEIR_BUILD_TESTS AND tests)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    target_link_libraries(${name}_test PRIVATE weir_${name} weir_testing)
    target_compile_options(${name}_test PRIVATE -O0)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
    add_dependencies(unit_tests ${name}_test)
  endif()
endfunction()
