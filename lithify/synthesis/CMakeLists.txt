find_package(LibTorch REQUIRED)
find_package(ZLIB REQUIRED)

lithify_library(synthesis
  SOURCES
    backend.cpp channel_mixing.cpp model.cpp patch_sampler.cpp statistics.cpp tone.cpp
    training_loop.cpp training_images.cpp training_set.cpp
    rockflow/architecture.cpp rockflow/calibration.cpp rockflow/encoding.cpp
    rockflow/field_stream.cpp rockflow/generator.cpp rockflow/latent_path.cpp rockflow/pilot.cpp
    rockflow/sampling.cpp rockflow/score.cpp rockflow/settings.cpp rockflow/training.cpp
  USES lithify::io lithify::image lithify::measure
  PRIVATE_USES hwy::hwy_contrib nlohmann_json::nlohmann_json ZLIB::ZLIB ${CMAKE_DL_LIBS})

# Only these use LibTorch. Programs reach them through the module that backend.cpp loads.
lithify_library(layers
  SOURCES
    networks/adam.cpp networks/coupling_network.cpp networks/fused_coupling.cpp networks/glow.cpp
    networks/glow_parameters.cpp networks/gpu.cpp networks/left_factor.cpp networks/matrix.cpp
    networks/parameters.cpp networks/product.cpp networks/rounding.cpp networks/tile.cpp
  USES lithify::core LibTorch::LibTorch hwy::hwy)

add_library(lithify_networks MODULE networks/module.cpp)
target_link_libraries(lithify_networks PRIVATE lithify::layers)
lithify_compile_options(lithify_networks)
add_dependencies(lithify_synthesis lithify_networks)
target_link_options(lithify_synthesis INTERFACE "LINKER:-rpath,${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
