#include "sim/failure.h"

namespace joinsim::sim {

Outcome Margin::beyond() const {
  switch (what) {
    case Resource::TaskMemory: return Outcome::Ok;
    case Resource::HashTable:
    case Resource::PythonMemory:
    case Resource::ExecutorHeap: return Outcome::ExecutorOom;
    case Resource::MemoryOverhead: return Outcome::ContainerKilled;
    case Resource::Disk: return Outcome::DiskFull;
    case Resource::DriverHeap: return Outcome::DriverOom;
    case Resource::ResultSize: return Outcome::MaxResultSize;
    case Resource::BroadcastSize: return Outcome::BroadcastTooLarge;
    case Resource::BroadcastTime: return Outcome::BroadcastTimeout;
  }
  return {};
}

}  // namespace joinsim::sim
