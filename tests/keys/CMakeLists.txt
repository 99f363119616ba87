blockbloom_add_test(keys_test key_types_test.cpp phone_test.cpp LIBRARIES blockbloom_keys)
set_tests_properties(keys_test PROPERTIES ENVIRONMENT GTEST_FILTER=-*Long.*)
add_test(NAME keys_long_test COMMAND keys_test --gtest_filter=*Long.*)
set_tests_properties(keys_long_test PROPERTIES LABELS long)
