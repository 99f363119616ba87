target_sources(blockbloom PRIVATE
  entry.cpp
  filter_builder.cpp
  index_builder.cpp
  key_index.cpp
  spill_store.cpp)
