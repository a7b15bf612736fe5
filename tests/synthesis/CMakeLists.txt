lithify_test(synthesis
  SOURCES checkpoint_test.cpp sampling_test.cpp training_test.cpp
  USES lithify::synthesis)
find_package(Eigen3 CONFIG REQUIRED)
lithify_test(solid SOURCES solid_test.cpp USES lithify::synthesis Eigen3::Eigen)
lithify_test(networks SOURCES networks_test.cpp USES lithify::layers)
