#include <sys/resource.h>
#include <zlib.h>

#include <csignal>
#include <numeric>

#include "lithify/io/image_file.h"
#include "lithify/io/imagej.h"
#include "lithify/io/input_file.h"
#include "lithify/io/volume_writer.h"
#include "tests/support.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string contents(const fs::path& path) {
  const InputFile file(path);
  return file.read_text(0, file.size());
}

std::int64_t count_files(const fs::path& folder) {
  return std::ranges::distance(fs::directory_iterator(folder));
}

using Output = InTemporaryFolder;

TEST_F(Output, AppearsOnlyOnCommit) {
  const fs::path path = folder / "result";
  write_file(path, "old", Overwrite::no);
  OutputFile(path, Overwrite::yes).write("abandoned");
  OutputFile file(path, Overwrite::yes);
  file.write("new");
  EXPECT_EQ(contents(path), "old");
  file.commit();
  EXPECT_EQ(contents(path), "new");
  EXPECT_EQ(count_files(folder), 1);
}

TEST_F(Output, RefusesWhatItMustNotOrCannotWrite) {
  const auto refusal_of = [](const fs::path& path) {
    return refusal([&] { check_output(path, Overwrite::no); });
  };
  OutputFile slower(folder / "taken", Overwrite::no);
  write_file(folder / "taken", "first", Overwrite::no);
  EXPECT_THROW(slower.commit(), InputError);
  EXPECT_THAT(refusal_of(folder / "taken"), HasSubstr("--force"));
  EXPECT_THAT(refusal_of(folder), HasSubstr("is a folder"));
  EXPECT_THAT(refusal_of(folder / "missing/file"), HasSubstr("does not exist"));
  const ImageLayout huge{.shape = {1 << 24, 1 << 24, 1 << 24}};
  EXPECT_THAT(refusal([&] { check_volume_output(folder / "a.npy", huge, Overwrite::no); }),
              HasSubstr("GB free"));
  for (const char* name : {"a.png", "a.raw"}) {
    EXPECT_THROW(write_image(folder / name, noise({.shape = {2, 2, 2}}), Overwrite::no),
                 InputError);
  }
}

TEST_F(Output, AFailedWriteKeepsTheEarlierFile) {
  const fs::path path = folder / "result";
  write_file(path, "old", Overwrite::no);
  // A limit on file size fails a write as a full disk does.
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit limited{100, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &limited);
  for (const std::size_t size : {200, 200'000}) {
    EXPECT_THROW(write_file(path, std::string(size, 'x'), Overwrite::yes), std::system_error);
  }
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(count_files(folder), 1);
}

void expect_in_file(const fs::path& path, const Image& image) {
  const Image read = read_image(path).image;
  EXPECT_TRUE(read.layout() == image.layout()) << path << ' ' << to_string(image.shape());
  EXPECT_TRUE(values_of(read) == values_of(image)) << path << ' ' << to_string(image.shape());
}

using RoundTrip = InTemporaryFolder;

TEST_F(RoundTrip, KeepsEveryTypeShapeAndChannel) {
  for (const DataType type : all_data_types) {
    for (const Shape shape : {Shape{1, 7, 5}, Shape{3, 5, 3}, Shape{4, 1, 9}}) {
      for (const std::int64_t channels : {1, 2, 3}) {
        const Image image = noise({.shape = shape, .channels = channels, .type = type});
        for (const char* name : {"volume.TIF", "volume.npy"}) {
          VolumeWriter writer(folder / name, image.layout(), Overwrite::yes);
          writer.write(image.slice(0));
          writer.write(image.slices({1, shape.z}));
          writer.commit();
          expect_in_file(folder / name, image);
        }
      }
    }
  }
}

TEST_F(RoundTrip, KeepsPngPixels) {
  const Shape shape{1, 7, 13};
  for (const ImageLayout& layout :
       {ImageLayout{shape, 1, DataType::boolean}, ImageLayout{shape, 1}, ImageLayout{shape, 3},
        ImageLayout{shape, 1, DataType::uint16}, ImageLayout{shape, 3, DataType::uint16}}) {
    write_image(folder / "picture.png", noise(layout), Overwrite::yes);
    expect_in_file(folder / "picture.png", noise(layout));
  }
}

TEST_F(RoundTrip, KeepsKnownAndUnknownVoxelEdges) {
  for (const VoxelSize& size : {VoxelSize{2.5, 2.5, 2.5}, VoxelSize{1, 0.0674479, 352.858},
                                VoxelSize{.y = 3, .x = 3}, VoxelSize{.z = 0.02}}) {
    const Image image = noise({.shape = {2, 3, 4}, .voxel_size = size});
    write_image(folder / "volume.tif", image, Overwrite::yes);
    expect_in_file(folder / "volume.tif", image);
  }
}

TEST_F(RoundTrip, ReadsTheSingleDirectoryOfAStackOver4GB) {
  const ImageLayout huge{.shape = {900'000'000, 2, 3}, .channels = 2, .type = DataType::uint16};
  ImagejFrame frame = imagej_frame(huge);
  EXPECT_EQ(frame.trailer, "");
  // Only the counts make the stack large, so smaller ones test the same layout.
  frame.header.replace(frame.header.find("1800000000"), 10, "0000000006");
  frame.header.replace(frame.header.find("900000000"), 9, "000000003");
  const Image image = noise({.shape = {3, 2, 3}, .channels = 2, .type = DataType::uint16});
  write_image(folder / "small.tif", image, Overwrite::no);
  const std::string planes =
      contents(folder / "small.tif").substr(frame.header.size(), image.bytes().size());
  write_file(folder / "large.tif", frame.header + planes, Overwrite::no);
  expect_in_file(folder / "large.tif", image);
}

using Damage = InTemporaryFolder;

TEST_F(Damage, EveryTruncationIsRefusedOrHarmless) {
  for (const auto& [name, depth] : {std::pair{"a.tif", 3}, {"a.npy", 3}, {"a.png", 1}}) {
    const fs::path path = folder / name;
    const Image image = noise({.shape = {depth, 6, 7}});
    write_image(path, image, Overwrite::no);
    for (auto size = fs::file_size(path); size-- > 0;) {
      fs::resize_file(path, size);
      const std::string message = refusal([&] { expect_in_file(path, image); });
      EXPECT_THAT(message, testing::AnyOf(HasSubstr(name), "accepted"));
    }
  }
}

using Folder = InTemporaryFolder;

TEST_F(Folder, StacksInNaturalOrderAndReportsStraysAndGaps) {
  for (const int number : {10, 8, 12, 9}) {
    write_image(folder / std::format("core2_{}.png", number), row_of({1.0 * number}),
                Overwrite::no);
  }
  write_image(folder / "preview.png", row_of({1, 2}), Overwrite::no);
  write_file(folder / "scan.log", "notes", Overwrite::no);
  const ImageFile stack = read_image(folder);
  EXPECT_THAT(values_of(stack.image), testing::ElementsAre(8, 9, 10, 12));
  EXPECT_EQ(stack.missing_slice, "11");
  EXPECT_THAT(stack.notes, testing::ElementsAre(HasSubstr("preview.png")));

  write_file(folder / "core2_11.png", "", Overwrite::no);
  EXPECT_THAT(refusal([&] { read_image(folder); }), HasSubstr("core2_11.png is empty"));
  write_image(folder / "core2_11.png", row_of({1, 2}), Overwrite::yes);
  EXPECT_THAT(refusal([&] { read_image(folder); }), HasSubstr("core2_11.png is 1 x 2"));
}

/// A row of expected.csv. Its one quoted cell may hold commas, so later cells count from the end.
void expect_row(const std::vector<std::string>& row, const ImageFile& file) {
  const Image& image = file.image;
  EXPECT_EQ(image.shape(), (Shape{std::stoi(row[1]), std::stoi(row[2]), std::stoi(row[3])}));
  EXPECT_EQ(image.channels(), std::stoi(row[4]));
  EXPECT_EQ(to_string(image.type()), row[5]);
  if (const std::string& checksum = row[row.size() - 6]; checksum.empty()) {
    const std::vector<double> values = values_of(image);
    EXPECT_NEAR(std::reduce(values.begin(), values.end()) / std::stod(row[9]), 1, 0.005);
  } else {
    const auto* const bytes = reinterpret_cast<const Bytef*>(image.bytes().data());
    EXPECT_EQ(std::format("{:08x}", crc32_z(0, bytes, image.bytes().size())), checksum);
  }

  // Of metadata, only ImageJ's and FEI's is read.
  const auto names = [&](const char* word) { return row[0].find(word) != std::string::npos; };
  if (std::ranges::any_of(std::array{"eiss", "vendors", ".ome.", "no_metadata"}, names)) return;
  const std::array edges{image.voxel_size().x, image.voxel_size().y, image.voxel_size().z};
  for (std::size_t axis = 0; axis < edges.size(); ++axis) {
    const double expected = parse_number<double>(row[6 + axis]).value_or(0);
    EXPECT_NEAR(edges[axis].value_or(0), expected, 1e-6 * expected);
  }
  EXPECT_EQ(image.shape().y - file.data_bar_rows,
            parse_number<std::int64_t>(row[row.size() - 5]).value_or(image.shape().y));
}

using Corpus = WithSharedData;

TEST_F(Corpus, FilesAreReadAsStoredOrRefused) {
  constexpr std::array supported{".tif", ".tiff", ".png", ".jpg", ".npy", ""};
  for (const auto& row : read_rows("formats/expected.csv")) {
    SCOPED_TRACE(row[0]);
    const fs::path path = shared / "formats" / row[0];
    const bool holds_bmp = row[0].ends_with("with_strays/");
    if (std::ranges::count(supported, lower_case_extension(path)) > 0 && !holds_bmp) {
      EXPECT_EQ(refusal([&] { expect_row(row, read_image(path)); }), "accepted");
    } else {
      EXPECT_THROW(read_image(path), InputError);
    }
  }
}

}  // namespace
}  // namespace lithify
