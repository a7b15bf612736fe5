#include "lithify/core/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>
#include <optional>
#include <string>

namespace lithify {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// From a line such as "VmSize: 1234 kB".
std::optional<double> listed_bytes(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return 1024 * std::stod(line.substr(key.size()));
  }
  return std::nullopt;
}

double own_bytes(std::string_view key) {
  return listed_bytes("/proc/self/status", key).value_or(0);
}

double resource_limit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur);
}

/// The least limit of this process's control group and of those above it.
double group_limit() {
  double least = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 && line.find(":memory:") == std::string::npos) continue;
    fs::path folder = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const fs::path& part : fs::path(line.substr(line.find(':', line.find(':') + 1) + 1))) {
      folder /= part.relative_path();
      std::ifstream file(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

std::string describe_bytes(double bytes) {
  return bytes < 1e9 ? std::format("{:.0f} MB", bytes / 1e6)
                     : std::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

double available_memory() {
  const double least = std::min({listed_bytes("/proc/meminfo", "MemAvailable:").value_or(unlimited),
                                 group_limit() - own_bytes("RssAnon:"),
                                 resource_limit(RLIMIT_AS) - own_bytes("VmSize:"),
                                 resource_limit(RLIMIT_DATA) - own_bytes("VmData:")});
  return std::max(least, 0.0);
}

void check_memory(std::string_view job, double bytes, std::string_view hint) {
  // Asking the system would cost more than reading the slices and tiles that come here.
  if (bytes < 16e6) return;
  const double available = available_memory();
  if (bytes <= available) return;
  throw InputError("{} needs about {} of memory, but only {} is available{}{}", job,
                   describe_bytes(bytes), describe_bytes(available), hint.empty() ? "" : ". ",
                   hint);
}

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
