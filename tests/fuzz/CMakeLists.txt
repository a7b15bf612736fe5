option(LITHIFY_FUZZ "Link the fuzz targets with libFuzzer, which needs Clang" OFF)
find_package(ZLIB REQUIRED)

# Compiled in every build, so that they keep up with the library.
add_library(fuzz_targets OBJECT targets.cpp)
target_link_libraries(fuzz_targets PUBLIC lithify::workflow ZLIB::ZLIB)
target_compile_definitions(fuzz_targets PRIVATE
  LITHIFY_FIXTURES="${PROJECT_SOURCE_DIR}/tests/cli/fixtures")
lithify_compile_options(fuzz_targets)

if(LITHIFY_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  # Only parsers report their coverage, since it would slow down the tests of numerical code.
  set(coverage -fsanitize=fuzzer-no-link)
  foreach(target fuzz_targets lithify_core lithify_io)
    target_compile_options(${target} PRIVATE ${coverage})
  endforeach()
  set(source ${PROJECT_SOURCE_DIR}/lithify)
  set_property(
    SOURCE ${source}/synthesis/model.cpp ${source}/workflow/types_file.cpp
    TARGET_DIRECTORY lithify_synthesis lithify_workflow
    APPEND PROPERTY COMPILE_OPTIONS ${coverage})
endif()
