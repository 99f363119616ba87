find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(${PROJECT_SOURCE_DIR}/simd/text text_kernels)

add_library(blockbloom_input STATIC
  batch.cpp chunk.cpp chunk_parser.cpp columns.cpp file_stream.cpp layout.cpp layout_finder.cpp
  sample.cpp scan.cpp stream.cpp table.cpp unicode.cpp unpack.cpp
  archive_links.cpp archive_reader.cpp gzip_stream.cpp not_a_list.cpp packing.cpp zip_directory.cpp)
target_link_libraries(blockbloom_input
  PUBLIC blockbloom::blockbloom blockbloom_keys blockbloom_text_kernels
  PRIVATE fmt::fmt ICU::uc LibArchive::LibArchive ZLIB::ZLIB Threads::Threads)
