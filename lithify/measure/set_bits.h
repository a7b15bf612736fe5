#pragma once

#include <bit>
#include <cstdint>

namespace lithify {

/// Calls `visit(position)` for each bit that is set, from the lowest.
template <class Visit>
void for_set_bits(std::uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

}  // namespace lithify
