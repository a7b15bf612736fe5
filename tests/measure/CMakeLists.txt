lithify_test(measure SOURCES measure_test.cpp USES lithify::measure lithify::io)
