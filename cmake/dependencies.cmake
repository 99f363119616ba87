# The library's dependencies. Each is the host project's target if there is one, or else the
# system's copy, or else a pinned release.
include(FetchContent)
find_package(Threads REQUIRED)

function(blockbloom_fetch_highway)
  message(STATUS "Highway 1.0.3 or later was not found: fetching it")
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)  # so that these variables outrank Highway's cache entries
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(HWY_ENABLE_CONTRIB OFF)
  set(HWY_ENABLE_EXAMPLES OFF)
  set(HWY_ENABLE_TESTS OFF)
  set(HWY_ENABLE_INSTALL ${BLOCKBLOOM_INSTALL})
  set(HWY_FORCE_STATIC_LIBS ON)
  FetchContent_Declare(highway
    GIT_REPOSITORY https://github.com/google/highway.git GIT_TAG 1.4.0 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(highway)
  set_target_properties(hwy PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES ${highway_SOURCE_DIR})
endfunction()

if(NOT TARGET hwy::hwy AND NOT TARGET hwy)
  find_package(hwy 1.0.3 CONFIG QUIET)
  if(NOT hwy_FOUND)
    blockbloom_fetch_highway()
  endif()
endif()
if(TARGET hwy::hwy)
  set(BLOCKBLOOM_HWY_TARGET hwy::hwy)
else()
  set(BLOCKBLOOM_HWY_TARGET hwy)
endif()

# Only the header is used, with XXH_INLINE_ALL, so no symbol can clash with a host's own xxHash.
add_library(blockbloom_xxhash INTERFACE)
if(TARGET xxHash::xxhash)
  target_link_libraries(blockbloom_xxhash INTERFACE xxHash::xxhash)
elseif(TARGET xxhash)
  target_link_libraries(blockbloom_xxhash INTERFACE xxhash)
else()
  find_path(BLOCKBLOOM_XXHASH_DIR xxhash.h DOC "The folder of xxhash.h, 0.8 or later")
  if(NOT BLOCKBLOOM_XXHASH_DIR)
    message(STATUS "xxHash was not found: fetching it")
    FetchContent_Declare(xxhash
      GIT_REPOSITORY https://github.com/Cyan4973/xxHash.git GIT_TAG v0.8.3 GIT_SHALLOW ON)
    FetchContent_MakeAvailable(xxhash)
    set(BLOCKBLOOM_XXHASH_DIR ${xxhash_SOURCE_DIR})
  endif()
  target_include_directories(blockbloom_xxhash SYSTEM INTERFACE ${BLOCKBLOOM_XXHASH_DIR})
endif()
