#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/image.h"
#include "lithify/core/random.h"
#include "lithify/core/text.h"

namespace lithify {

inline constexpr std::array all_data_types{DataType::boolean, DataType::uint8,   DataType::int8,
                                           DataType::uint16,  DataType::int16,   DataType::uint32,
                                           DataType::int32,   DataType::float32, DataType::float64};

/// An image whose values are `value(z, y, x)`. With several channels, x counts values, not pixels.
inline Image draw(const ImageLayout& layout,
                  const std::function<double(std::int64_t, std::int64_t, std::int64_t)>& value) {
  Image image(layout);
  const std::int64_t width = layout.shape.x * layout.channels;
  image.visit([&]<class T>(std::span<T> values) {
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      values[i] =
          static_cast<T>(value(i / width / layout.shape.y, i / width % layout.shape.y, i % width));
    }
  });
  return image;
}

/// Independent values from 0 to levels - 1.
inline Image noise(const ImageLayout& layout, std::int64_t levels = 100) {
  if (layout.type == DataType::boolean) levels = 2;
  return draw(layout, [&](auto z, auto y, auto x) { return RandomKey(0)[z][y][x].below(levels); });
}

inline Image row_of(const std::vector<double>& values, DataType type = DataType::uint8) {
  return draw({.shape = {1, 1, std::ssize(values)}, .type = type},
              [&](auto, auto, auto x) { return values[x]; });
}

inline std::vector<double> values_of(const Image& image) {
  return image.visit([](auto values) { return std::vector<double>(values.begin(), values.end()); });
}

/// The message of the InputError that `action` throws, or "accepted".
inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

/// For tests that write files.
class InTemporaryFolder : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path folder = std::format("{}lithify-test-{}", testing::TempDir(), getpid());
};

/// For tests on real data, which are skipped without it.
class WithSharedData : public testing::Test {
 protected:
  void SetUp() override {
    const char* const name = std::getenv("LITHIFY_TEST_DATA");
    shared = name ? name : "";
    if (shared.empty()) GTEST_SKIP() << "needs real rock images: set LITHIFY_TEST_DATA";
  }

  /// The cells of each line below the header, split at every comma.
  std::vector<std::vector<std::string>> read_rows(const std::string& name) const {
    std::ifstream file(shared / name);
    file.ignore(1 << 20, '\n');
    std::vector<std::vector<std::string>> rows;
    for (std::string line; std::getline(file, line);) {
      const auto cells = split(trim(line), ',');
      rows.emplace_back(cells.begin(), cells.end());
    }
    EXPECT_FALSE(rows.empty()) << name;
    return rows;
  }

  std::filesystem::path shared;
};

}  // namespace lithify
