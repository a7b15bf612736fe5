lithify_test(io SOURCES files_test.cpp table_test.cpp USES lithify::io)
