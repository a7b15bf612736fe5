lithify_library(workflow
  SOURCES
    generate.cpp info.cpp json.cpp measure.cpp model_json.cpp sample.cpp score.cpp train.cpp
    training_inputs.cpp
  USES lithify::io lithify::image lithify::measure lithify::synthesis lithify::report
  PRIVATE_USES nlohmann_json::nlohmann_json)
