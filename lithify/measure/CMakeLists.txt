lithify_library(measure
  SOURCES correlation.cpp crofton.cpp minkowski.cpp variogram.cpp
  USES lithify::image
  PRIVATE_USES hwy::hwy)
