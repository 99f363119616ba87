target_sources(blockbloom PRIVATE
  batch.cpp
  batch_prober.cpp
  buffer.cpp
  checks.cpp
  classic_filter.cpp
  concurrent_insert.cpp
  counting_filter.cpp
  filter.cpp
  filter_view.cpp
  hasher.cpp
  key_reader.cpp
  model.cpp
  parallel.cpp
  parquet.cpp
  parquet_header.cpp
  plan.cpp)
