lithify_test(measure SOURCES measure_test.cpp USES lithify::measure lithify::io)
lithify_test(structure
  SOURCES pore_size_test.cpp structure_test.cpp value_statistics_test.cpp
  USES lithify::measure hwy::hwy)
