set(environment ENVIRONMENT BLOCKBLOOM_SANITIZE=${BLOCKBLOOM_SANITIZE})
blockbloom_add_pytest(program_test -m "not long and not threads" ${environment})
blockbloom_add_pytest(program_threads_test -m "threads and not long" ${environment} LABELS threads)
blockbloom_add_pytest(program_long_test -m long ${environment} LABELS long)
