add_compile_definitions(BLOCKBLOOM_GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/golden")

blockbloom_add_test(file_test format_test.cpp growing_test.cpp resources_test.cpp)
blockbloom_add_test(file_writing_test builder_test.cpp changing_test.cpp saving_test.cpp
                    LABELS threads)
blockbloom_add_test(file_scale_test scale_test.cpp LABELS long)

blockbloom_add_test(file_faults_test faults_test.cpp)
foreach(name pwrite pread fsync fchmod linkat rename open mmap
             _Znwm _ZnwmSt11align_val_tRKSt9nothrow_t)
  target_link_options(file_faults_test PRIVATE LINKER:--wrap=${name})
endforeach()

# Debian's Python comes first, since that is the one that its python3-xxhash serves.
find_program(BLOCKBLOOM_READER_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND ${BLOCKBLOOM_READER_PYTHON} -c "import xxhash"
  RESULT_VARIABLE xxhash_missing ERROR_QUIET)
if(xxhash_missing)
  message(STATUS "The format's Python reader is not tested: it needs python3-xxhash")
else()
  add_test(NAME file_reader_test
    COMMAND ${BLOCKBLOOM_READER_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/reader_test.py)
endif()
