lithify_test(synthesis
  SOURCES sampling_test.cpp training_test.cpp
  USES lithify::synthesis)
lithify_test(networks SOURCES networks_test.cpp USES lithify::layers)
