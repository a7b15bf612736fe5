lithify_test(pores SOURCES pores_test.cpp USES lithify::pores)
