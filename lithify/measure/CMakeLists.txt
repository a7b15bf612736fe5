lithify_library(measure
  SOURCES correlation.cpp crofton.cpp minkowski.cpp pair_counts.cpp variogram.cpp
  USES lithify::image
  PRIVATE_USES hwy::hwy)
