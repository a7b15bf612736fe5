lithify_test(comparison SOURCES comparison_test.cpp USES lithify::comparison)
