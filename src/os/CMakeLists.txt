target_sources(blockbloom PRIVATE
  cgroup.cpp
  file.cpp
  mapping.cpp
  resources.cpp)
