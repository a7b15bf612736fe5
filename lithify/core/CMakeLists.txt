lithify_library(core
  SOURCES image.cpp memory.cpp parallel.cpp random.cpp region.cpp shape.cpp units.cpp
    image_source.cpp monitored_blocks.cpp table.cpp
  PRIVATE_USES OpenMP::OpenMP_CXX hwy::hwy)
