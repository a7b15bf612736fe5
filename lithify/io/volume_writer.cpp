#include "lithify/io/volume_writer.h"

#include <algorithm>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/io/imagej.h"
#include "lithify/io/npy.h"
#include "lithify/io/png.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

bool is_tiff(const fs::path& path) {
  const std::string extension = lower_case_extension(path);
  return extension == ".tif" || extension == ".tiff";
}

}  // namespace

void check_volume_output(const fs::path& path, const ImageLayout& layout, Overwrite overwrite,
                         std::int64_t copies) {
  check_output(path, overwrite);
  if (!is_tiff(path) && lower_case_extension(path) != ".npy") {
    throw InputError("cannot write {}: a volume's name must end in .tif, .tiff or .npy",
                     path.string());
  }
  if (std::min({layout.shape.z, layout.shape.y, layout.shape.x, layout.channels}) < 1) {
    throw InputError("cannot write {}: the image has no voxels", path.string());
  }
  const double room = fs::space(fs::absolute(path).parent_path()).available;
  const double bytes = layout.approximate_bytes() * static_cast<double>(copies);
  if (bytes > room) {
    throw InputError("cannot write {}: the output needs {:.3g} GB, but its disk has {:.3g} GB free",
                     path.string(), bytes / 1e9, room / 1e9);
  }
  if (is_tiff(path)) check_imagej_layout(layout);
}

VolumeWriter::VolumeWriter(const fs::path& path, const ImageLayout& layout, Overwrite overwrite)
    : layout_(layout), file_(path, overwrite) {
  check_volume_output(path, layout, overwrite);
  if (is_tiff(path)) {
    ImagejFrame frame = imagej_frame(layout);
    file_.write(frame.header);
    trailer_ = std::move(frame.trailer);
    separates_channels_ = layout.channels > 1;
  } else {
    file_.write(npy_header(layout));
  }
}

void VolumeWriter::write(const Image& next_slices) {
  const Shape shape = next_slices.shape();
  if (shape.y != layout_.shape.y || shape.x != layout_.shape.x ||
      slices_written_ + shape.z > layout_.shape.z || next_slices.channels() != layout_.channels ||
      next_slices.type() != layout_.type) {
    throw std::logic_error("slices do not fit the volume being written");
  }
  if (separates_channels_) {
    write_planes(next_slices);
  } else {
    file_.write(next_slices.bytes());
  }
  slices_written_ += shape.z;
}

void VolumeWriter::write_planes(const Image& slices) {
  const std::int64_t channels = layout_.channels;
  slices.visit([&]<class T>(std::span<const T> values) {
    std::vector<T> plane(layout_.shape.slice_size());
    for (std::int64_t i = 0; i < slices.shape().z * channels; ++i) {
      const T* const first = &values[i / channels * layout_.values_per_slice() + i % channels];
      for (std::size_t pixel = 0; pixel < plane.size(); ++pixel)
        plane[pixel] = first[pixel * channels];
      file_.write(std::as_bytes(std::span(plane)));
    }
  });
}

void VolumeWriter::commit() {
  if (slices_written_ != layout_.shape.z) throw std::logic_error("a volume lacks slices");
  file_.write(trailer_);
  file_.commit();
}

void write_image(const fs::path& path, const Image& image, Overwrite overwrite) {
  if (lower_case_extension(path) == ".png") {
    write_file(path, encode_png(image), overwrite);
    return;
  }
  VolumeWriter writer(path, image.layout(), overwrite);
  writer.write(image);
  writer.commit();
}

}  // namespace lithify
