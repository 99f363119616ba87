include(CMakeFindDependencyMacro)
find_dependency(Threads)
if(NOT TARGET hwy::hwy)
  # A Highway that was fetched is installed beside this package.
  find_dependency(hwy CONFIG HINTS ${CMAKE_CURRENT_LIST_DIR}/../hwy)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/blockbloom-targets.cmake)
