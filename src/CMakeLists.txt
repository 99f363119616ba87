target_sources(blockbloom PRIVATE)
