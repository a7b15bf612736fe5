lithify_library(measure
  SOURCES correlation.cpp crofton.cpp minkowski.cpp pair_counts.cpp pore_counter.cpp variogram.cpp
    ball_cover.cpp chords.cpp connectivity.cpp distance_map.cpp inscribed_balls.cpp intrusion.cpp
    invasion.cpp local_thickness.cpp radial_correlation.cpp size_distribution.cpp structure.cpp
    value_statistics.cpp windows.cpp
  USES lithify::image
  PRIVATE_USES hwy::hwy)
