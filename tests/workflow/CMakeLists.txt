lithify_test(workflow SOURCES slabs_test.cpp USES lithify::workflow)
