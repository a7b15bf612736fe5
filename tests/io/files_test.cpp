#include <sys/resource.h>

#include <csignal>

#include "lithify/io/deflate.h"
#include "lithify/io/image_file.h"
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
  for (const char* name : {"a.png", "a.jpg"}) {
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

TEST_F(Output, FilesCommittedTogetherAreAllOldOrAllNew) {
  const auto commit_pair = [&](bool loses_header) {
    OutputFile values(folder / "a.raw", Overwrite::yes);
    OutputFile header(folder / "a.mhd", Overwrite::yes);
    values.write("new");
    header.write("new");
    if (loses_header) fs::remove(header.temporary_path());  // The very last step then fails.
    OutputFile::commit_together({&values, &header});
  };
  EXPECT_THROW(commit_pair(true), std::system_error);
  EXPECT_EQ(count_files(folder), 0);
  for (const char* name : {"a.raw", "a.mhd"}) write_file(folder / name, "old", Overwrite::no);
  EXPECT_THROW(commit_pair(true), std::system_error);
  EXPECT_EQ(contents(folder / "a.raw") + contents(folder / "a.mhd"), "oldold");
  commit_pair(false);
  EXPECT_EQ(contents(folder / "a.raw") + contents(folder / "a.mhd"), "newnew");
  EXPECT_EQ(count_files(folder), 2);
}

void expect_in_file(const fs::path& path, const Image& image) {
  const Image read = read_image(path).image;
  EXPECT_TRUE(read.layout() == image.layout()) << path << ' ' << to_string(image.shape());
  EXPECT_TRUE(std::ranges::equal(read.bytes(), image.bytes()))
      << path << ' ' << to_string(image.shape());
}

using RoundTrip = InTemporaryFolder;

constexpr std::array names_with_voxel_size{"a.TIF", "a.h5", "a.mhd", "a.mha", "a.nrrd", "a.vti"};

/// Of any bits at all, with lengths from 1 to 9 so that some look like colour.
Image random_image(RandomKey key, DataType type) {
  const auto length = [&](int axis) -> std::int64_t {
    return 1 + key[axis].below(axis < 3 ? 9 : 4);
  };
  Image image({.shape = {length(0), length(1), length(2)}, .channels = length(3), .type = type});
  std::int64_t i = 0;
  for (std::byte& byte : image.bytes()) {
    byte = static_cast<std::byte>(key[4][i++].below(type == DataType::boolean ? 2 : 256));
  }
  return image;
}

TEST_F(RoundTrip, KeepsEveryTypeShapeAndChannel) {
  std::vector<std::string> names(names_with_voxel_size.begin(), names_with_voxel_size.end());
  names.emplace_back("a.npy");
  for (std::size_t seed = 0; seed < 20 * all_data_types.size(); ++seed) {
    const Image image = random_image(RandomKey(seed), all_data_types[seed % all_data_types.size()]);
    const Range rest{image.shape().z / 2, image.shape().z};
    for (const std::string& name : names) {
      VolumeWriter writer(folder / name, image.layout(), Overwrite::yes);
      writer.write(image.slices({0, rest.begin}));
      writer.write(image.slices(rest));
      writer.commit();
      expect_in_file(folder / name, image);
      EXPECT_TRUE(std::ranges::equal(open_image(folder / name).source.read(rest).bytes(),
                                     image.slices(rest).bytes()))
          << name << ' ' << seed;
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
    for (const char* name : names_with_voxel_size) {
      write_image(folder / name, image, Overwrite::yes);
      expect_in_file(folder / name, image);
    }
  }
}

TEST_F(RoundTrip, ReadsACompressedStreamInAnyOrder) {
  // Long enough for places to go back to.
  Image image({.shape = {80, 1024, 1024}});
  for (std::int64_t z = 0; z < 80; ++z) std::ranges::fill(image.slice(z).bytes(), std::byte(z));
  write_file(folder / "a.mha",
             "NDims = 3\nDimSize = 1024 1024 80\nElementType = MET_UCHAR\nCompressedData = True\n"
             "ElementDataFile = LOCAL\n" +
                 deflate_bytes(image.bytes()),
             Overwrite::no);
  const ImageSource source = open_image(folder / "a.mha").source;
  for (const std::int64_t z : {79, 40, 41, 2, 70, 79, 0}) {
    EXPECT_TRUE(std::ranges::equal(source.read({z, z + 1}).bytes(), image.slice(z).bytes())) << z;
  }
}

using Damage = InTemporaryFolder;

TEST_F(Damage, EveryTruncationIsRefusedOrHarmless) {
  for (const auto& [name, depth] : {std::pair{"a.tif", 3},
                                    {"a.npy", 3},
                                    {"a.png", 1},
                                    {"a.mha", 3},
                                    {"a.nrrd", 3},
                                    {"a.vti", 3},
                                    {"a.h5", 3}}) {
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
  EXPECT_THAT(stack.notes, testing::ElementsAre(HasSubstr("scan.log"), HasSubstr("preview.png")));

  write_file(folder / "core2_11.png", "", Overwrite::no);
  EXPECT_THAT(refusal([&] { read_image(folder); }), HasSubstr("core2_11.png is empty"));
  write_image(folder / "core2_11.png", row_of({1, 2}), Overwrite::yes);
  EXPECT_THAT(refusal([&] { read_image(folder); }), HasSubstr("core2_11.png is 1 x 2"));
}

}  // namespace
}  // namespace lithify
