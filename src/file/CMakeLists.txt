target_sources(blockbloom PRIVATE
  appender.cpp
  filter_file.cpp
  header.cpp
  layout.cpp
  load.cpp
  replacement.cpp
  save.cpp
  system.cpp
  writer_lock.cpp)
