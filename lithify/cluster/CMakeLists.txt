find_package(Eigen3 CONFIG REQUIRED)

lithify_library(cluster
  SOURCES
    agreement.cpp column_roles.cpp description.cpp grouping.cpp hierarchy.cpp members.cpp
    naming.cpp pca.cpp points.cpp refine.cpp scaling.cpp silhouette.cpp strips.cpp tree.cpp
    type_model.cpp typing.cpp ward.cpp ward_index.cpp
  USES lithify::core
  PRIVATE_USES Eigen3::Eigen hwy::hwy)
