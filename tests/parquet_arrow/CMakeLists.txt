include(${PROJECT_SOURCE_DIR}/cmake/find_arrow.cmake)
if(NOT Parquet_FOUND OR Parquet_VERSION VERSION_LESS 25)
  message(STATUS "The tests against Arrow are left out: libparquet 25 or later was not found")
  return()
endif()

blockbloom_add_test(parquet_arrow_test parquet_arrow_test.cpp LIBRARIES Parquet::parquet_shared)
target_link_options(parquet_arrow_test PRIVATE ${BLOCKBLOOM_ARROW_LINK_OPTIONS})
