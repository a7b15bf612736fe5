cmake_minimum_required(VERSION 3.25)
project(lithify VERSION 0.1.0 LANGUAGES CXX)

option(LITHIFY_BUILD_TESTS "Build the C++ tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(OpenMP REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
include(cmake/targets.cmake)

# A folder uses only those before it.
add_subdirectory(lithify/core)
add_subdirectory(lithify/io)
add_subdirectory(lithify/image)
add_subdirectory(lithify/measure)
add_subdirectory(lithify/synthesis)
add_subdirectory(lithify/report)
add_subdirectory(lithify/workflow)
add_subdirectory(cli)
add_subdirectory(benchmarks)

if(LITHIFY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
