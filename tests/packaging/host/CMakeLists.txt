# An engine that has blockbloom as a subproject, in a shared object, and brings its own Highway and
# xxHash.
cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES CXX)

add_library(hwy INTERFACE)
target_include_directories(hwy SYSTEM INTERFACE ${HIGHWAY_DIR})
target_compile_definitions(hwy INTERFACE HOSTS_HIGHWAY)

add_library(xxhash STATIC own_xxhash.cpp)
set_target_properties(xxhash PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(xxhash SYSTEM PUBLIC ${XXHASH_DIR})
target_compile_definitions(xxhash INTERFACE HOSTS_XXHASH)

include(FetchContent)
FetchContent_Declare(blockbloom GIT_REPOSITORY ${BLOCKBLOOM_URL} GIT_TAG main)
FetchContent_MakeAvailable(blockbloom)

add_library(engine SHARED engine.cpp)
target_link_libraries(engine PRIVATE blockbloom::blockbloom xxhash)
target_link_options(engine PRIVATE LINKER:--no-undefined)

add_executable(host main.cpp)
target_link_libraries(host PRIVATE engine)
