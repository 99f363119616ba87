# The library's dependencies, as the targets blockbloom_highway and blockbloom_xxhash. Each is the
# host project's target if there is one, or else the system's copy, or else a pinned release. Only
# their headers are used, so an installed blockbloom needs neither.
include(FetchContent)
find_package(Threads REQUIRED)

# Sets `result` to the MAJOR.MINOR.PATCH that the headers define with this prefix.
function(blockbloom_read_version result prefix)
  set(version "")
  foreach(header IN LISTS ARGN)
    if(EXISTS ${header})
      file(STRINGS ${header} lines REGEX "^#define ${prefix}_(MAJOR|MINOR|PATCH|RELEASE) ")
      list(TRANSFORM lines REPLACE "^[^0-9]+([0-9]+).*" "\\1")
      list(APPEND version ${lines})
    endif()
  endforeach()
  list(JOIN version . version)
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# Defines blockbloom_NAME. The cache variable BLOCKBLOOM_NAME_DIR is the system's include folder,
# and BLOCKBLOOM_NAME_VERSION is set to the version in use, unless that is the host's.
function(blockbloom_use_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "VERSION_PREFIX;MINIMUM;REPOSITORY;TAG"
                        "HOST_TARGETS;HEADERS")
  add_library(blockbloom_${name} INTERFACE)
  foreach(target IN LISTS ARG_HOST_TARGETS)
    if(TARGET ${target})
      target_link_libraries(blockbloom_${name} INTERFACE ${target})
      return()
    endif()
  endforeach()

  string(TOUPPER BLOCKBLOOM_${name} variable)
  find_path(${variable}_DIR NAMES ${ARG_HEADERS} DOC "The folder with ${name}'s headers")
  set(folder ${${variable}_DIR})
  list(TRANSFORM ARG_HEADERS PREPEND ${folder}/ OUTPUT_VARIABLE headers)
  blockbloom_read_version(version ${ARG_VERSION_PREFIX} ${headers})
  if("${version}" VERSION_LESS ${ARG_MINIMUM})
    message(STATUS "${name} ${ARG_MINIMUM} or later was not found: fetching ${ARG_TAG}")
    # A subfolder without a CMakeLists.txt, so that nothing of it is built.
    FetchContent_Declare(blockbloom_${name} GIT_REPOSITORY ${ARG_REPOSITORY} GIT_TAG ${ARG_TAG}
                         GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(blockbloom_${name})
    set(folder ${blockbloom_${name}_SOURCE_DIR})
    string(REGEX REPLACE "^v" "" version ${ARG_TAG})
  endif()
  target_include_directories(blockbloom_${name} SYSTEM INTERFACE ${folder})
  set(${variable}_VERSION ${version} PARENT_SCOPE)
endfunction()

blockbloom_use_headers(highway
  HOST_TARGETS hwy::hwy hwy
  HEADERS hwy/highway.h hwy/base.h VERSION_PREFIX HWY MINIMUM 1.0.3
  REPOSITORY https://github.com/google/highway.git TAG 1.4.0)

# The sources define XXH_INLINE_ALL, so no symbol can clash with a host's own xxHash.
blockbloom_use_headers(xxhash
  HOST_TARGETS xxHash::xxhash xxhash
  HEADERS xxhash.h VERSION_PREFIX XXH_VERSION MINIMUM 0.8.0
  REPOSITORY https://github.com/Cyan4973/xxHash.git TAG v0.8.3)
