#include "lithify/synthesis/checksum.h"

#include <zlib.h>

namespace lithify {

void Checksum::add(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;  // zlib takes a null pointer as a call to start again.
  sum_ = crc32_z(sum_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace lithify
