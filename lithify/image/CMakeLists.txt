lithify_library(image
  SOURCES
    crop.cpp distance.cpp median.cpp median_network.cpp median_stream.cpp noise.cpp outliers.cpp
    resample.cpp segmentation.cpp stack_kind.cpp stacking.cpp threshold.cpp values.cpp
    clusters.cpp components.cpp packed_mask.cpp multi_otsu.cpp smooth.cpp
    circle.cpp data_bar.cpp inner_box.cpp layer.cpp outside.cpp plug.cpp rim.cpp sample_mask.cpp
    hull.cpp margins.cpp shades.cpp
  USES lithify::core
  PRIVATE_USES hwy::hwy)
