# blockbloom_add_test(NAME SOURCES... [LIBRARIES ...]): one GoogleTest program, run as one test.
function(blockbloom_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" LIBRARIES)
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE blockbloom::blockbloom GTest::gtest_main ${ARG_LIBRARIES})
  # Tests compile in half the time, and the code under test keeps its own flags.
  target_compile_options(${name} PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name})
endfunction()
