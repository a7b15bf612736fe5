lithify_test(image SOURCES image_test.cpp USES lithify::image)
