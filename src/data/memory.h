#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/error.h"
#include "core/units.h"

namespace joinsim::data {

/// Work that would pass the memory limit. `needed` is a lower bound unless it was predicted.
class OutOfMemory : public InputError {
 public:
  OutOfMemory(const std::string& what_needs, Bytes needed_bytes, const std::string& fix = "");
  Bytes needed;
};

/// The limit on all live buffers of the current Resources together.
Bytes memory_limit();
Bytes memory_in_use();

using Buffer = std::shared_ptr<std::byte>;

/// Uninitialised.
Buffer allocate(std::size_t bytes);

/// An uninitialised array of a trivial type. Copies share the items.
template <typename Item>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size) : buffer_(allocate(size * sizeof(Item))), size_(size) {}

  [[nodiscard]] Item* data() const { return reinterpret_cast<Item*>(buffer_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Item* begin() const { return data(); }
  [[nodiscard]] Item* end() const { return data() + size_; }
  [[nodiscard]] std::span<Item> span() const { return {data(), size_}; }
  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  Item& operator[](std::size_t i) const { return data()[i]; }
  void shrink(std::size_t size) { size_ = size; }

 private:
  Buffer buffer_;
  std::size_t size_ = 0;
};

}  // namespace joinsim::data
