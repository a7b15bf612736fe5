lithify_test(transport SOURCES transport_test.cpp USES lithify::transport)
