find_package(TIFF 4.5 REQUIRED)
find_package(PNG REQUIRED)
find_package(libjpeg-turbo 3 CONFIG REQUIRED)

lithify_library(io
  SOURCES
    image_file.cpp imagej.cpp input_file.cpp jpeg.cpp npy.cpp output_file.cpp palette.cpp png.cpp
    safetensors.cpp slice_folder.cpp stored_type.cpp tiff_handle.cpp tiff_metadata.cpp
    tiff_page.cpp tiff_reader.cpp volume_writer.cpp
  USES lithify::core
  PRIVATE_USES TIFF::TIFF PNG::PNG libjpeg-turbo::turbojpeg hwy::hwy nlohmann_json::nlohmann_json)
