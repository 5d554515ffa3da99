#include "core/resources.h"

#include <utility>

#include "core/memory_pool.h"
#include "core/thread_pool.h"

namespace joinsim {
namespace {

thread_local Resources* resources_in_use = nullptr;

}  // namespace

Resources::Resources(int threads, std::optional<Bytes> memory_limit)
    : threads_(std::make_unique<ThreadPool>(threads)),
      memory_(std::make_shared<MemoryPool>(memory_limit ? *memory_limit : default_memory_limit())) {}

Resources::~Resources() = default;

Resources& Resources::current() {
  if (resources_in_use != nullptr) return *resources_in_use;
  thread_local Resources alone(1);
  return alone;
}

UseResources::UseResources(Resources& resources) : before_(std::exchange(resources_in_use, &resources)) {}

UseResources::UseResources(int threads, std::optional<Bytes> memory_limit)
    : own_(std::make_unique<Resources>(threads, memory_limit)), before_(std::exchange(resources_in_use, own_.get())) {}

UseResources::~UseResources() { resources_in_use = before_; }

}  // namespace joinsim
