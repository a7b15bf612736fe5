find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(image)
add_subdirectory(measure)
add_subdirectory(synthesis)
