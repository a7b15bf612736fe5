#include "lithify/io/compressed_stream.h"

#include <bzlib.h>
#include <zlib-ng.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <new>

namespace lithify {
namespace {

struct Step {
  std::int64_t taken = 0;
  std::int64_t given = 0;
  bool is_end = false;
  bool is_damaged = false;
};

class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  virtual Step unpack(std::span<char> input, std::span<std::byte> output) = 0;

  /// Null if the state cannot be copied.
  virtual std::unique_ptr<Codec> copy() { return nullptr; }
};

class Inflater final : public Codec {
 public:
  explicit Inflater(zng_stream* original = nullptr) {
    constexpr int gzip_or_zlib = MAX_WBITS + 32;
    const int status =
        original ? zng_inflateCopy(&stream_, original) : zng_inflateInit2(&stream_, gzip_or_zlib);
    if (status != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { zng_inflateEnd(&stream_); }

  Step unpack(std::span<char> input, std::span<std::byte> output) override {
    stream_.next_in = reinterpret_cast<std::uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    stream_.avail_out = output.size();
    const int status = zng_inflate(&stream_, Z_NO_FLUSH);
    return {std::ssize(input) - stream_.avail_in, std::ssize(output) - stream_.avail_out,
            status == Z_STREAM_END,
            status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR};
  }

  std::unique_ptr<Codec> copy() override { return std::make_unique<Inflater>(&stream_); }

 private:
  zng_stream stream_{};
};

class Bunzipper final : public Codec {
 public:
  Bunzipper() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bunzipper() override { BZ2_bzDecompressEnd(&stream_); }

  Step unpack(std::span<char> input, std::span<std::byte> output) override {
    stream_.next_in = input.data();
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<char*>(output.data());
    stream_.avail_out = output.size();
    const int status = BZ2_bzDecompress(&stream_);
    return {std::ssize(input) - stream_.avail_in, std::ssize(output) - stream_.avail_out,
            status == BZ_STREAM_END, status < 0};
  }

 private:
  bz_stream stream_{};
};

/// A position in a stream.
struct Cursor {
  std::int64_t packed = 0;
  std::int64_t unpacked = 0;
  std::unique_ptr<Codec> codec{};  ///< Null between the members that parallel compressors write.

  Cursor copy() const { return {packed, unpacked, codec ? codec->copy() : nullptr}; }
};

class Stream {
 public:
  Stream(SharedFile file, Compression compression, std::int64_t start)
      : file_(std::move(file)), compression_(compression), cursor_{start} {
    marks_[0] = cursor_.copy();
  }

  std::int64_t measure() {
    std::vector<std::byte> ignored(block_bytes);
    while (cursor_.codec || cursor_.packed < file_->size()) {
      step(ignored);
      file_->require_credible_expansion(cursor_.unpacked);
    }
    return cursor_.unpacked;
  }

  /// The stream must stop at `end`.
  void read(std::int64_t offset, std::span<std::byte> bytes, std::int64_t end) {
    const std::scoped_lock lock(mutex_);
    const Cursor& mark = std::prev(marks_.upper_bound(offset))->second;
    if (cursor_.unpacked > offset || cursor_.unpacked < mark.unpacked) cursor_ = mark.copy();
    std::vector<std::byte> ignored(
        std::clamp<std::int64_t>(offset - cursor_.unpacked, 1, block_bytes));
    while (cursor_.unpacked < offset) {
      step(std::span(ignored).first(std::min(std::ssize(ignored), offset - cursor_.unpacked)));
    }
    while (!bytes.empty()) bytes = bytes.subspan(step(bytes));
    while (cursor_.unpacked == end && cursor_.codec) step(ignored);
    if (cursor_.unpacked > end) file_->refuse_as_damaged("it holds more than its header says");
  }

 private:
  static constexpr std::int64_t block_bytes = 1 << 18;
  static constexpr std::int64_t bytes_between_marks = 1 << 25;

  std::span<char> input() {
    if (cursor_.packed < block_start_ || cursor_.packed >= block_start_ + std::ssize(block_)) {
      block_ =
          file_->read_text(cursor_.packed, std::min(block_bytes, file_->size() - cursor_.packed));
      block_start_ = cursor_.packed;
    }
    return std::span(block_).subspan(cursor_.packed - block_start_);
  }

  /// Unpacks into the start of `output`, and says how much.
  std::int64_t step(std::span<std::byte> output) {
    if (!cursor_.codec && compression_ == Compression::bzip2) {
      cursor_.codec = std::make_unique<Bunzipper>();
    } else if (!cursor_.codec) {
      cursor_.codec = std::make_unique<Inflater>();
    }
    const auto [taken, given, is_end, is_damaged] = cursor_.codec->unpack(
        input(), output.first(std::min(std::ssize(output), bytes_between_marks)));
    if (is_damaged) file_->refuse_as_damaged("its compressed values are corrupt");
    if (taken + given == 0 && !is_end) file_->refuse_as_damaged("its values end too soon");
    cursor_.packed += taken;
    cursor_.unpacked += given;
    if (is_end) cursor_.codec.reset();
    if (cursor_.unpacked >= marks_.rbegin()->first + bytes_between_marks) {
      if (Cursor mark = cursor_.copy(); mark.codec || is_end)
        marks_[cursor_.unpacked] = std::move(mark);
    }
    return given;
  }

  SharedFile file_;
  Compression compression_;
  std::mutex mutex_;
  Cursor cursor_;
  std::map<std::int64_t, Cursor> marks_;  // So that going back need not start over.
  std::string block_;
  std::int64_t block_start_ = 0;
};

}  // namespace

ReadBytes unpacking_reader(const SharedFile& file, Compression compression, std::int64_t start,
                           std::int64_t skip, std::int64_t size) {
  file->require_bytes(start, 1);
  file->require_credible_expansion(skip + size);
  const auto stream = std::make_shared<Stream>(file, compression, start);
  if (skip < 0) skip = std::max<std::int64_t>(stream->measure() - size, 0);
  return [stream, skip, size](std::int64_t offset, std::span<std::byte> bytes) {
    stream->read(skip + offset, bytes, skip + size);
  };
}

}  // namespace lithify
