# Embeds text files in `target`, where lithify::asset(name) returns them. The assembler reads them,
# which is instant even for Plotly's megabytes.
function(lithify_embed_assets target)
  set(definitions "")
  set(lookups "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER "lithify_asset_${name}" symbol)
    # The hash changes the generated source with the file, which a compiler cache needs to see.
    file(MD5 ${path} hash)
    string(APPEND definitions
      "asm(R\"(.pushsection .rodata # ${hash}\n${symbol}: .incbin \"${path}\"\n.byte 0\n.popsection)\");\n"
      "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[];\n")
    string(APPEND lookups "  if (name == \"${name}\") return ${symbol};\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/assets.cpp.in assets.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
endfunction()
