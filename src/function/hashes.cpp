#include "function/hashes.h"

#include <mbedtls/md.h>
#include <xxhash.h>
#include <zlib.h>

#include <algorithm>

#include "core/murmur3.h"
#include "core/value_hash.h"
#include "function/encodings.h"
#include "function/entries.h"

// Hashes, checksums and digests.
namespace joinsim::entries {
namespace {

Value murmur3_hash(const Invocation& call) {
  std::int32_t hash = murmur3::kSeed;
  for (std::size_t i = 0; i < call.size(); ++i) hash = murmur3::hash(call[i], call.types[i], hash);
  return std::int64_t{hash};
}

std::uint64_t xxhash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

template <typename Number>
std::uint64_t xxhash_number(Number number, std::uint64_t seed) {
  static_assert(std::endian::native == std::endian::little);
  return XXH64(&number, sizeof number, seed);
}

Value xxhash_of_all(const Invocation& call) {
  std::uint64_t hash = murmur3::kSeed;
  for (std::size_t i = 0; i < call.size(); ++i) hash = xxhash_of(call[i], call.types[i], hash);
  return static_cast<std::int64_t>(hash);
}

std::int64_t checksum_of(std::string_view bytes) {
  return static_cast<std::int64_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

template <mbedtls_md_type_t kType>
Value digest_of(std::string_view bytes) {
  const mbedtls_md_info_t* algorithm = mbedtls_md_info_from_type(kType);
  std::string digest(mbedtls_md_get_size(algorithm), '\0');
  if (mbedtls_md(algorithm, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                 reinterpret_cast<unsigned char*>(digest.data())) != 0)
    throw Unmatched("a digest that this build's Mbed TLS lacks");
  return hex_digits(digest, "0123456789abcdef");
}

Value sha2_digest(std::string_view bytes, std::int64_t bits) {
  switch (bits) {
    case 224: return digest_of<MBEDTLS_MD_SHA224>(bytes);
    case 0:
    case 256: return digest_of<MBEDTLS_MD_SHA256>(bytes);
    case 384: return digest_of<MBEDTLS_MD_SHA384>(bytes);
    case 512: return digest_of<MBEDTLS_MD_SHA512>(bytes);
    default: return {};
  }
}

constexpr Function digest_function(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return scalar(names, signature, evaluate).one_to_one().costs(Effort::Digest);
}

constexpr std::array kHashEntries{
    scalar("hash", "any, any... -> int", murmur3_hash).sees_nulls().one_to_one().known_as(Op::Hash),
    scalar("xxhash64", "any, any... -> bigint", xxhash_of_all).sees_nulls().one_to_one(),
    scalar("crc32", "string -> bigint | binary -> bigint", plain<checksum_of>).one_to_one().costs(Effort::Text),
    digest_function("md5", "string -> string | binary -> string", plain<digest_of<MBEDTLS_MD_MD5>>),
    digest_function("sha1 sha", "string -> string | binary -> string", plain<digest_of<MBEDTLS_MD_SHA1>>),
    digest_function("sha2", "string, int -> string | binary, int -> string", plain<sha2_digest>),
    scalar("aes_encrypt", "binary, binary, string?, string?, binary?, binary? -> binary").costs(Effort::Digest),
    scalar("aes_decrypt try_aes_decrypt", "binary, binary, string?, string?, binary? -> binary").costs(Effort::Digest),
};

}  // namespace

std::uint64_t xxhash_of(const Value& value, const DataType& type, std::uint64_t seed) {
  return hash_value<xxhash_number<std::int32_t>, xxhash_number<std::int64_t>, xxhash_bytes>(value, type, seed);
}

std::span<const Function> hashes() { return kHashEntries; }

}  // namespace joinsim::entries
