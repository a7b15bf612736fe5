add_executable(time_steps time_steps.cpp)
target_link_libraries(time_steps PRIVATE lithify::io lithify::measure)
set_target_properties(time_steps PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
lithify_compile_options(time_steps)

add_executable(time_structure time_structure.cpp)
target_link_libraries(time_structure PRIVATE lithify::io lithify::measure)
set_target_properties(time_structure PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
lithify_compile_options(time_structure)
