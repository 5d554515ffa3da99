#pragma once

#include <cstdint>
#include <utility>

// Arrow's C data and stream interfaces. They are a fixed layout that each program declares for itself, under these
// guards, and need no library.
extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_NULLABLE 2

struct ArrowSchema {
  const char *format, *name, *metadata;
  std::int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
#endif
}

namespace joinsim::parquet_module {

/// One of the three, which is released when this ends.
template <typename Held>
struct Owned : Held {
  Owned() : Held{} {}
  Owned(Owned&& other) noexcept : Held(other) { other.release = nullptr; }
  Owned& operator=(Owned&& other) noexcept {
    std::swap<Held>(*this, other);
    return *this;
  }
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

}  // namespace joinsim::parquet_module
