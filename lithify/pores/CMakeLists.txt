lithify_library(pores
  SOURCES attributes.cpp geodesic.cpp moments.cpp outline.cpp pore_space.cpp raster.cpp throats.cpp
  USES lithify::image)
