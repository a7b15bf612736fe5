lithify_library(comparison
  SOURCES comparison.cpp copies.cpp pieces.cpp profile.cpp tabulation.cpp verdict.cpp
  USES lithify::measure lithify::transport)
