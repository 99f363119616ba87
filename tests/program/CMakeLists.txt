add_executable(library_files library_files.cpp)
target_link_libraries(library_files PRIVATE blockbloom::blockbloom)

set(environment ENVIRONMENT BLOCKBLOOM_SANITIZE=${BLOCKBLOOM_SANITIZE}
                            BLOCKBLOOM_LIBRARY_FILES=$<TARGET_FILE:library_files>)
blockbloom_add_pytest(program_test -m "not long and not threads" ${environment})
blockbloom_add_pytest(program_threads_test -m "threads and not long" ${environment} LABELS threads)
blockbloom_add_pytest(program_long_test -m long ${environment} LABELS long)
