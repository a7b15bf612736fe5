lithify_test(core SOURCES core_test.cpp random_test.cpp USES lithify::core)
