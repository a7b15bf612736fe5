find_package(TIFF 4.5 REQUIRED)
find_package(PNG REQUIRED)
# Its package file holds absolute paths, so it would not survive being moved to another machine.
find_library(TURBOJPEG_LIBRARY turbojpeg REQUIRED)
find_package(libdeflate CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)

lithify_library(io
  SOURCES
    image_file.cpp imagej.cpp input_file.cpp jpeg.cpp npy.cpp output_file.cpp palette.cpp png.cpp
    safetensors.cpp slice_folder.cpp stored_type.cpp tiff_handle.cpp tiff_metadata.cpp
    tiff_page.cpp tiff_reader.cpp volume_writer.cpp
    cell_value.cpp csv_records.cpp deflate.cpp jpeg_encoder.cpp label_tiff.cpp table_reader.cpp
    output_folder.cpp table_writer.cpp text_file.cpp
  USES lithify::core
  PRIVATE_USES TIFF::TIFF PNG::PNG ${TURBOJPEG_LIBRARY} hwy::hwy
    libdeflate::libdeflate_shared ICU::uc ICU::i18n nlohmann_json::nlohmann_json)
