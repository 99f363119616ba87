# Arrow, for the benchmarks and the tests that compare with it. Sets Parquet_FOUND and
# ArrowAcero_FOUND.
function(blockbloom_find_arrow)
  # Only here: elsewhere, the prefix's libraries would shadow the system's.
  list(PREPEND CMAKE_PREFIX_PATH ${BLOCKBLOOM_PEERS})
  foreach(package Parquet ArrowAcero)
    find_package(${package} CONFIG QUIET)
    set(${package}_FOUND ${${package}_FOUND} PARENT_SCOPE)
  endforeach()
  set(Parquet_VERSION ${Parquet_VERSION} PARENT_SCOPE)
endfunction()
blockbloom_find_arrow()

# conda's Arrow needs conda's newer C++ runtime, which the loader finds beside it.
set(BLOCKBLOOM_ARROW_LINK_OPTIONS LINKER:--allow-shlib-undefined)
