find_package(GTest)
if(NOT GTest_FOUND)
  message(WARNING "The tests are left out, because GoogleTest was not found")
  return()
endif()

# blockbloom_add_test(NAME SOURCES... [LIBRARIES ...] [LABELS ...]): one GoogleTest program, run as
# one test. The label `long` keeps it out of the quick run; `threads` runs it under ThreadSanitizer.
function(blockbloom_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LIBRARIES;LABELS")
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE
    blockbloom::blockbloom blockbloom_xxhash GTest::gtest_main ${ARG_LIBRARIES})
  # Tests compile in half the time, and the code under test keeps its own flags.
  target_compile_options(${name} PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}")
endfunction()

add_subdirectory(c_api)
add_subdirectory(file)
add_subdirectory(fuzz)
add_subdirectory(library)
add_subdirectory(parquet_arrow)

if(BLOCKBLOOM_PROGRAM)
  # The tests of the program and its parts.
  add_subdirectory(input)
  add_subdirectory(keys)
endif()
