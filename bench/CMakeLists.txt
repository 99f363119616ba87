find_package(benchmark)
if(NOT benchmark_FOUND)
  message(WARNING "The benchmarks are left out, because Google Benchmark was not found")
  return()
endif()

set(experiments experiments/filter.cpp experiments/other_filters.cpp experiments/sweeps.cpp
                experiments/whole_filter.cpp)
add_executable(blockbloom_bench
  contest.cpp key_source.cpp main.cpp race.cpp ${experiments}
  subjects/baselines.cpp subjects/blockbloom.cpp subjects/c_api.cpp subjects/missing_peers.cpp)
target_include_directories(blockbloom_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(blockbloom_bench PRIVATE
  blockbloom::blockbloom blockbloom_xxhash benchmark::benchmark Threads::Threads)
# These only name the cases and call the subjects, and compile in half the time. At -O3, GCC 12 also
# warns falsely about their strings.
set_source_files_properties(${experiments} PROPERTIES COMPILE_OPTIONS -O1)
set(software "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
             "Highway ${BLOCKBLOOM_HIGHWAY_VERSION}")

# Each build of Boost.Bloom is a shared library that binds its own symbols. In one program, the
# linker would keep one copy of each inline function, whichever flags it was compiled with.
function(add_boost_build name)
  set(target blockbloom_bench_boost_${name})
  add_library(${target} SHARED subjects/boost_bloom.cpp)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE ${BLOCKBLOOM_BOOST_DIR})
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
  target_compile_options(${target} PRIVATE ${ARGN})
  target_compile_definitions(${target} PRIVATE
    BOOST_BUILD="${name}" BOOST_DESIGNS=boost_${name}_designs)
  string(TOUPPER HAVE_BOOST_${name} found)
  target_compile_definitions(blockbloom_bench PRIVATE ${found})
  target_link_libraries(blockbloom_bench PRIVATE ${target})
endfunction()

# The package of Boost's headers has no CMake files. Bulk calls came with 1.90.
find_path(BLOCKBLOOM_BOOST_DIR boost/bloom.hpp HINTS ${BLOCKBLOOM_PEERS}/include)
if(BLOCKBLOOM_BOOST_DIR)
  file(STRINGS ${BLOCKBLOOM_BOOST_DIR}/boost/version.hpp line REGEX "define BOOST_LIB_VERSION")
  string(REGEX REPLACE ".*\"([0-9]+)_([0-9]+).*" "\\1.\\2" boost_version "${line}")
endif()
if(boost_version VERSION_GREATER_EQUAL 1.90)
  list(APPEND software "Boost ${boost_version}")
  add_boost_build(native -march=native)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Tuned for Zen or for no CPU, GCC 12 copies an unaligned block in halves: 5x the time.
    add_boost_build(avx2 -march=x86-64-v3 -mtune=icelake-server)
  endif()
else()
  message(STATUS "Benchmarks: no Boost 1.90 or later, so Boost.Bloom is left out")
endif()

include(${PROJECT_SOURCE_DIR}/cmake/find_arrow.cmake)
if(Parquet_FOUND AND ArrowAcero_FOUND)
  list(APPEND software "Arrow ${Parquet_VERSION}")
  add_library(blockbloom_bench_arrow OBJECT subjects/arrow.cpp)
  target_include_directories(blockbloom_bench_arrow PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(blockbloom_bench_arrow PRIVATE
    Parquet::parquet_shared ArrowAcero::arrow_acero_shared)
  target_link_libraries(blockbloom_bench PRIVATE blockbloom_bench_arrow)
  target_link_options(blockbloom_bench PRIVATE ${BLOCKBLOOM_ARROW_LINK_OPTIONS})
  target_compile_definitions(blockbloom_bench PRIVATE HAVE_ARROW)
else()
  message(STATUS "Benchmarks: no libparquet and libarrow-acero, so Arrow's filters are left out")
endif()

find_library(BLOCKBLOOM_LIBBLOOM bloom)
if(BLOCKBLOOM_LIBBLOOM)
  target_sources(blockbloom_bench PRIVATE subjects/libbloom.cpp)
  target_link_libraries(blockbloom_bench PRIVATE ${BLOCKBLOOM_LIBBLOOM})
  target_compile_definitions(blockbloom_bench PRIVATE HAVE_LIBBLOOM)
else()
  message(STATUS "Benchmarks: libbloom was not found, and is left out")
endif()

list(JOIN software ", " software)
cmake_host_system_information(RESULT cpu QUERY PROCESSOR_DESCRIPTION)
target_compile_definitions(blockbloom_bench PRIVATE BENCH_SOFTWARE="${software}" BENCH_CPU="${cpu}")
