find_package(benchmark)
if(NOT benchmark_FOUND)
  message(WARNING "The benchmarks are left out, because Google Benchmark was not found")
  return()
endif()

set(experiments experiments/calls.cpp experiments/headline.cpp experiments/other_filters.cpp
                experiments/sweeps.cpp experiments/whole_filter.cpp)
add_executable(blockbloom_bench
  contest.cpp key_file.cpp key_source.cpp main.cpp race.cpp ${experiments}
  subjects/baselines.cpp subjects/blockbloom.cpp subjects/c_api.cpp subjects/missing_peers.cpp
  subjects/rebuilt.cpp)
target_include_directories(blockbloom_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(blockbloom_bench PRIVATE
  blockbloom::blockbloom blockbloom_xxhash benchmark::benchmark Threads::Threads ${CMAKE_DL_LIBS})
# These only name the cases and call the subjects, and compile in half the time. At -O3, GCC 12 also
# warns falsely about their strings.
set_source_files_properties(${experiments} PROPERTIES COMPILE_OPTIONS -O1)
set(software "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
             "Highway ${BLOCKBLOOM_HIGHWAY_VERSION}")

# The package of Boost's headers has no CMake files. Bulk calls came with 1.90.
find_path(BLOCKBLOOM_BOOST_DIR boost/bloom.hpp HINTS ${BLOCKBLOOM_PEERS}/include)
if(BLOCKBLOOM_BOOST_DIR)
  file(STRINGS ${BLOCKBLOOM_BOOST_DIR}/boost/version.hpp line REGEX "define BOOST_LIB_VERSION")
  string(REGEX REPLACE ".*\"([0-9]+)_([0-9]+).*" "\\1.\\2" boost_version "${line}")
endif()
if(boost_version VERSION_GREATER_EQUAL 1.90)
  list(APPEND software "Boost ${boost_version}")
  set(boost_flags -DHAVE_BOOST -isystem ${BLOCKBLOOM_BOOST_DIR})
else()
  message(STATUS "Benchmarks: no Boost 1.90 or later, so Boost.Bloom is left out")
endif()

# The header-only peers get both compilers, each for this CPU and for AVX2 alone. A CMake project
# has one compiler, so these are plain commands.
find_program(BLOCKBLOOM_PEER_GCC g++ DOC "The GCC that builds the peers")
find_program(BLOCKBLOOM_PEER_CLANG NAMES clang++-19 clang++ DOC "The Clang that builds the peers")
set(instruction_sets native)
set(native_flags -mcpu=native)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2)
  set(native_flags -march=native -mprefer-vector-width=512)
  # Tuned for Zen or for no CPU, GCC 12 copies an unaligned block in halves: 5x the time.
  set(avx2_flags -march=x86-64-v3 -mtune=icelake-server)
endif()
foreach(name gcc clang)
  string(TOUPPER BLOCKBLOOM_PEER_${name} variable)
  if(NOT ${variable})
    message(STATUS "Benchmarks: ${name} was not found, so the peers are not built with it")
    continue()
  endif()
  execute_process(COMMAND ${${variable}} -dumpversion OUTPUT_VARIABLE version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND software "peers by ${name} ${version}")
  foreach(set IN LISTS instruction_sets)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}-${set}.so)
    add_custom_command(OUTPUT ${module} DEPFILE ${module}.d VERBATIM
      COMMAND ${${variable}} -std=c++20 -O3 -DNDEBUG ${${set}_flags} ${boost_flags}
              -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include -shared -fPIC
              -fvisibility=hidden -Wl,-Bsymbolic -MD -MF ${module}.d -o ${module}
              ${CMAKE_CURRENT_SOURCE_DIR}/subjects/rebuilt_peers.cpp)
    target_sources(blockbloom_bench PRIVATE ${module})
    list(APPEND modules "\"${module}\"")
  endforeach()
endforeach()
list(JOIN modules , modules)
set_source_files_properties(subjects/rebuilt.cpp PROPERTIES
                            COMPILE_DEFINITIONS "BENCH_MODULES=${modules}")

# Never built. It shows clang-tidy the sources that no other target has.
if(boost_flags)
  add_library(blockbloom_bench_unbuilt OBJECT EXCLUDE_FROM_ALL
              neon/peer_loops.cpp subjects/rebuilt_peers.cpp)
  target_include_directories(blockbloom_bench_unbuilt PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(blockbloom_bench_unbuilt PRIVATE ${boost_flags})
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
