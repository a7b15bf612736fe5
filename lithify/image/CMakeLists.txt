lithify_library(image
  SOURCES
    crop.cpp distance.cpp median.cpp median_network.cpp median_stream.cpp noise.cpp outliers.cpp
    resample.cpp segmentation.cpp stack_kind.cpp stacking.cpp threshold.cpp values.cpp
    clusters.cpp components.cpp packed_mask.cpp multi_otsu.cpp smooth.cpp
  USES lithify::core
  PRIVATE_USES hwy::hwy)
