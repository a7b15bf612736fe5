#include "lithify/io/raw.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/error.h"
#include "lithify/io/stored_array.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

StoredArray describe(const FileOptions& options) {
  StoredArray array;
  if (!set_numpy_type(array, options.dtype)) {
    throw InputError("--dtype must be bool, or a type such as uint8, int16 or float32, not '{}'",
                     options.dtype);
  }
  if (options.shape.size() < 2 || options.shape.size() > 4 || std::ranges::min(options.shape) < 1) {
    throw InputError("--shape must be Y,X or Z,Y,X or Z,Y,X,CHANNELS, not {}",
                     join_numbers(options.shape, ","));
  }
  if (options.offset < 0) throw InputError("--offset cannot be negative");
  set_axes(array, options.shape);
  array.order = options.byte_order.value_or(array.order);
  return array;
}

[[noreturn]] void refuse_without_shape(const InputFile& file) {
  for (const char* extension : {".mhd", ".mha", ".nhdr"}) {
    const fs::path header = fs::path(file.name()).replace_extension(extension);
    if (!is_image_file(header)) continue;
    throw InputError("{} has no header. Give {} instead, or --shape and --dtype", file.name(),
                     header.string());
  }
  throw InputError(
      "{} is not a TIFF, PNG, JPEG, BMP, .npy, HDF5, NRRD, MetaImage or .vti image. If its {} "
      "bytes are raw values, give --shape Z,Y,X and --dtype",
      file.name(), file.size());
}

/// A question about why `bytes` are not those of the array.
std::string likely_cause(std::int64_t bytes, const StoredArray& array) {
  const double needed = array.container().approximate_bytes();
  const double values = needed / (array.type.bits / 8.0);
  if (bytes == values) return "Is it uint8?";
  if (bytes == 2 * values) return "Is it uint16?";
  if (bytes == 4 * values) return "Is it float32?";
  if (bytes == 8 * values) return "Is it float64?";
  if (bytes == 3 * needed && array.channels == 1) return "Is it RGB, with the shape Z,Y,X,3?";
  const double slices = bytes / (needed / array.shape.z);
  if (slices >= 1 && slices == std::floor(slices))
    return std::format("Does it have {} slices?", slices);
  return bytes < needed ? "Is it cut short?" : "";
}

[[noreturn]] void refuse_size(const InputFile& file, const FileOptions& options) {
  const StoredArray array = describe(options);
  const double needed = array.container().approximate_bytes();
  std::string cause = likely_cause(file.size() - options.offset, array);
  if (cause.empty())
    cause = std::format("Does it have a header? Try --offset {:.0f}", file.size() - needed);
  throw InputError("{} holds {} bytes, but --shape {} of {}{} needs {:.0f}. {}", file.name(),
                   file.size(), join_numbers(options.shape, ","), options.dtype,
                   options.offset > 0 ? std::format(" after --offset {}", options.offset) : "",
                   needed + options.offset, cause);
}

/// How far little-endian values are from those of an image. Floats in the wrong order have absurd
/// magnitudes, and integers have the noise of their last byte in their first.
double disorder(const Image& sample) {
  return sample.visit([]<class T>(std::span<const T> values) {
    double sum = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
      if constexpr (std::is_floating_point_v<T>) {
        sum += std::abs(std::log10(std::abs(values[i]))) > 20 && values[i] != 0 ? 1 : 0;
      } else {
        constexpr int shift = 8 * sizeof(T) - 8;
        sum += std::abs(static_cast<std::int8_t>((values[i] >> shift) - (values[i - 1] >> shift)));
      }
    }
    return sum / values.size();
  });
}

bool is_swapped(Image sample) {
  const double given = disorder(sample);
  swap_bytes(sample);
  const double other = disorder(sample);
  if (is_floating_point(sample.type())) return given > 0.05 && other == 0;
  // Noise steps by 64. A constant byte of two says nothing: 8-bit values are often scaled by 256.
  return given > 12 && (other > 0 || bytes_per_value(sample.type()) > 2) && 3 * other < given;
}

}  // namespace

bool fits_as_raw(const InputFile& file, const FileOptions& options) {
  return !options.shape.empty() &&
         describe(options).container().approximate_bytes() + options.offset == file.size();
}

std::endian raw_byte_order(const InputFile& file, const FileOptions& options,
                           std::vector<std::string>& notes) {
  if (!fits_as_raw(file, options)) refuse_size(file, options);
  const StoredArray array = describe(options);
  const DataType type = array.container().type;
  const std::int64_t size = bytes_per_value(type);
  const std::int64_t values = (file.size() - options.offset) / size;
  if (size == 1 || stored_type(type) != array.type || values < 256) return array.order;

  // From the middle of the middle slice, where there is rock.
  const std::int64_t count = std::min<std::int64_t>(values, 1 << 15);
  const std::int64_t middle = values / array.shape.z * (2 * (array.shape.z / 2) + 1) / 2;
  Image sample({.shape = {1, 1, count}, .type = type});
  file.read(options.offset + size * std::clamp<std::int64_t>(middle - count / 2, 0, values - count),
            sample.bytes());
  const bool is_big = array.order == std::endian::big;
  if (is_big) swap_bytes(sample);
  if (!is_swapped(sample)) return array.order;

  if (options.byte_order || options.dtype.find_first_of("<>") == 0) {
    notes.push_back(std::format("its values are far smoother in the other byte order, {}-endian",
                                is_big ? "little" : "big"));
    return array.order;
  }
  notes.emplace_back(
      "its values are far smoother as big-endian, so they are read in that byte order. "
      "--byte-order overrides this");
  return std::endian::big;
}

OpenImage open_raw(const SharedFile& file, const FileOptions& options) {
  if (options.shape.empty()) refuse_without_shape(*file);
  OpenImage result;
  StoredArray array = describe(options);
  array.order = raw_byte_order(*file, options, result.notes);
  result.source = array_source(file, array, options.offset);
  return result;
}

}  // namespace lithify
