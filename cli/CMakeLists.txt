find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)

add_executable(lithify
  common_arguments.cpp file_arguments.cpp main.cpp model_arguments.cpp parser.cpp summary.cpp terminal.cpp
  comparison_text.cpp structure_text.cpp transport_arguments.cpp
  compare.cpp
  convert.cpp
  generate.cpp
  info.cpp
  measure.cpp
  pores.cpp
  reconstruct.cpp
  score.cpp
  train.cpp)
target_link_libraries(lithify PRIVATE lithify::workflow CLI11::CLI11 indicators::indicators)
lithify_compile_options(lithify)
# Parsing takes no time to run, and optimising CLI11 triples its time to compile.
set_source_files_properties(parser.cpp PROPERTIES
  COMPILE_DEFINITIONS LITHIFY_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O1)
