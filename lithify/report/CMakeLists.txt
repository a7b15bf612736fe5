lithify_library(report SOURCES pictures.cpp USES lithify::synthesis)
