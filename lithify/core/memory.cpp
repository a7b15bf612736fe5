#include "lithify/core/memory.h"

#include <sys/mman.h>

#include <new>

namespace lithify {

std::shared_ptr<std::byte> allocate_bytes(std::size_t bytes) {
  // Touching a large block for the first time costs more than most loops over it, unless the
  // system backs it with huge pages.
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 1 << 21;
  const bool is_large = bytes >= 2 * huge_page;
  const std::align_val_t alignment{is_large ? huge_page : cache_line};
  auto* const start = static_cast<std::byte*>(operator new(bytes, alignment));
  if (is_large) madvise(start, bytes, MADV_HUGEPAGE);
  return {start, [alignment](std::byte* memory) { operator delete(memory, alignment); }};
}

}  // namespace lithify
