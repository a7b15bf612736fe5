lithify_library(transport
  SOURCES
    coarsening.cpp conduction.cpp minres.cpp multigrid.cpp pore_grid.cpp stokes.cpp transport.cpp
    walls.cpp
  USES lithify::image)
