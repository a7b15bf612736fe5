lithify_library(image
  SOURCES
    crop.cpp median.cpp median_network.cpp resample.cpp segmentation.cpp stack_kind.cpp
    threshold.cpp values.cpp
  USES lithify::core
  PRIVATE_USES hwy::hwy)
