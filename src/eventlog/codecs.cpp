#include "eventlog/codecs.h"

#include <lz4.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <istream>
#include <memory>
#include <string>
#include <utility>

#include "core/error.h"

namespace joinsim::eventlog {
namespace {

using Sink = std::function<void(std::string_view)>;

constexpr std::size_t kPiece = 1 << 18;
constexpr std::size_t kLargestBlock = 1 << 25;  // LZ4BlockOutputStream.MAX_BLOCK_SIZE
constexpr std::string_view kLz4Magic = "LZ4Block", kSnappyMagic = "\x82SNAPPY";

[[noreturn]] void fail_damaged(const std::string& codec) {
  throw InputError("", "its " + codec + " data is damaged", "Copy the log again.");
}

/// A stream whose first bytes can be looked at before they are taken.
class RawBytes {
 public:
  explicit RawBytes(std::istream& stream) : stream_(stream) { fill(kLz4Magic.size()); }

  [[nodiscard]] std::string_view start() const { return {buffer_.data(), held_}; }

  /// The next `count` bytes, or fewer at the end. They last until the next call.
  std::string_view take(std::size_t count) {
    fill(count);
    return {buffer_.data(), std::exchange(held_, 0)};
  }

 private:
  void fill(std::size_t count) {
    if (buffer_.size() < count) buffer_.resize(count);
    held_ += stream_.read(buffer_.data() + held_, static_cast<std::streamsize>(count - held_)).gcount();
    if (stream_.bad()) throw InputError("", "cannot read it");
  }

  std::istream& stream_;
  std::string buffer_;
  std::size_t held_ = 0;
};

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

void decode_plain(RawBytes& raw, const Sink& sink) {
  for (auto piece = raw.take(kPiece); !piece.empty(); piece = raw.take(kPiece)) sink(piece);
}

void decode_zstd(RawBytes& raw, const Sink& sink) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string text(kPiece, '\0');
  decode_plain(raw, [&](std::string_view piece) {
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    for (bool is_full = false; in.pos < in.size || is_full;) {
      ZSTD_outBuffer out{text.data(), text.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(context.get(), &out, &in)) != 0) fail_damaged("zstd");
      sink({text.data(), out.pos});
      is_full = out.pos == out.size;
    }
  });
}

void decode_gzip(RawBytes& raw, const Sink& sink) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::string text(kPiece, '\0');
  decode_plain(raw, [&](std::string_view piece) {
    stream.next_in = const_cast<unsigned char*>(unsigned_bytes(piece));
    stream.avail_in = piece.size();
    do {
      stream.next_out = reinterpret_cast<unsigned char*>(text.data());
      stream.avail_out = text.size();
      const int status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) fail_damaged("gzip");
      sink({text.data(), text.size() - stream.avail_out});
      if (status == Z_STREAM_END) inflateReset(&stream);
    } while (stream.avail_in > 0 || stream.avail_out == 0);
  });
}

/// lz4-java's blocks: the magic, a method, then the stored length, the real length and a checksum.
void decode_lz4(RawBytes& raw, const Sink& sink) {
  constexpr std::size_t kHeader = 21;
  constexpr int kMethodBits = 0xF0, kStoredAsItIs = 0x10;
  std::string text;
  for (auto header = raw.take(kHeader); header.size() == kHeader; header = raw.take(kHeader)) {
    const unsigned char* fields = unsigned_bytes(header) + kLz4Magic.size();
    const bool is_compressed = (fields[0] & kMethodBits) != kStoredAsItIs;
    const std::size_t stored = boost::endian::load_little_u32(fields + 1);
    const std::size_t length = boost::endian::load_little_u32(fields + 5);
    if (!header.starts_with(kLz4Magic) || std::max(stored, length) > kLargestBlock) fail_damaged("lz4");
    const std::string_view block = raw.take(stored);
    if (block.size() < stored) return;
    if (is_compressed) {
      if (text.size() < length) text.resize(length);
      const int size = static_cast<int>(length);
      if (LZ4_decompress_safe(block.data(), text.data(), static_cast<int>(stored), size) != size) fail_damaged("lz4");
    }
    sink(is_compressed ? std::string_view(text.data(), length) : block);
  }
}

/// snappy-java's chunks, each after its length. The stream's header may come again where two were joined.
void decode_snappy(RawBytes& raw, const Sink& sink) {
  constexpr std::size_t kHeader = 16, kLength = 4;
  std::string text;
  raw.take(kHeader);
  for (auto prefix = raw.take(kLength); prefix.size() == kLength; prefix = raw.take(kLength)) {
    if (kSnappyMagic.starts_with(prefix)) {
      raw.take(kHeader - kLength);
      continue;
    }
    const std::size_t stored = boost::endian::load_big_u32(unsigned_bytes(prefix));
    if (stored > kLargestBlock) fail_damaged("snappy");
    const std::string_view chunk = raw.take(stored);
    if (chunk.size() < stored) return;
    std::size_t length = 0;
    if (!snappy::GetUncompressedLength(chunk.data(), stored, &length) || length > kLargestBlock ||
        !snappy::Uncompress(chunk.data(), stored, &text)) {
      fail_damaged("snappy");
    }
    sink(text);
  }
}

void refuse_packing(RawBytes& /*raw*/, const Sink& /*sink*/) {
  throw InputError("", "it is a zip archive, or is compressed with lzf or the lz4 program",
                   "Unpack it first: joinsim reads plain, gzip, and Spark's zstd, lz4 and snappy.");
}

struct Codec {
  std::string_view magic;
  void (*decode)(RawBytes&, const Sink&);
};

const Codec* codec_of(std::string_view start) {
  static constexpr auto kCodecs = std::to_array<Codec>({{"\x28\xB5\x2F\xFD", decode_zstd},
                                                        {"\x1F\x8B", decode_gzip},
                                                        {kLz4Magic, decode_lz4},
                                                        {kSnappyMagic, decode_snappy},
                                                        {"PK\x03\x04", refuse_packing},
                                                        {"ZV\x01", refuse_packing},
                                                        {"\x04\x22\x4D\x18", refuse_packing}});
  const auto codec = std::ranges::find_if(kCodecs, [&](const Codec& one) { return start.starts_with(one.magic); });
  return codec == kCodecs.end() ? nullptr : &*codec;
}

}  // namespace

bool is_packed(std::string_view start) { return codec_of(start) != nullptr; }

void decode(std::istream& stream, const Sink& sink) {
  RawBytes raw(stream);
  const Codec* codec = codec_of(raw.start());
  (codec != nullptr ? codec->decode : decode_plain)(raw, sink);
}

}  // namespace joinsim::eventlog
