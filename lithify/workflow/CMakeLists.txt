lithify_library(workflow
  SOURCES info.cpp json.cpp measure.cpp sample.cpp
  USES lithify::io lithify::image lithify::measure
  PRIVATE_USES nlohmann_json::nlohmann_json)
