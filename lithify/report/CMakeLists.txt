lithify_library(report
  SOURCES comparison_report.cpp page.cpp pictures.cpp pore_report.cpp sample_picture.cpp
  USES lithify::pores lithify::cluster lithify::comparison lithify::synthesis
  PRIVATE_USES lithify::io nlohmann_json::nlohmann_json)

# Plotly's Python package carries the script.
find_package(Python REQUIRED COMPONENTS Interpreter)
find_file(LITHIFY_PLOTLY_JS plotly.min.js REQUIRED
  HINTS ${Python_SITELIB}/plotly/package_data PATH_SUFFIXES share)

include(assets)
file(GLOB assets CONFIGURE_DEPENDS assets/*)
lithify_embed_assets(lithify_report ${assets} ${LITHIFY_PLOTLY_JS})
