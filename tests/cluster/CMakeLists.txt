lithify_test(cluster SOURCES cluster_test.cpp USES lithify::cluster hwy::hwy)
