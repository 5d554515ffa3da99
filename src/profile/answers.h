#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "plan/expression.h"

namespace joinsim::profile {

/// Something that is worked out from one node's rows.
struct Question {
  enum class About { RowSize, Groups, Partitions, Compression, Values };
  About about;
  Exprs expressions;
  std::vector<double> figures;

  bool operator==(const Question& other) const {
    return about == other.about && figures == other.figures &&
           std::ranges::equal(expressions, other.expressions, same_expr);
  }
};

/// Keeps the answers about one node, since each trial and each of its stages asks again. It may be called from several
/// threads.
class Answers {
 public:
  /// Each kind of question has one type of answer.
  template <typename Make>
  auto to(Question question, Make make) {
    using Answer = decltype(make());
    if (const auto known = find(question)) return *std::static_pointer_cast<const Answer>(known);
    Answer answer = make();
    const std::lock_guard lock(mutex_);
    if (known_.size() < kMost) known_.emplace_back(std::move(question), std::make_shared<const Answer>(answer));
    return answer;
  }

 private:
  static constexpr std::size_t kMost = 32;

  std::shared_ptr<const void> find(const Question& question) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(known_, [&](const auto& entry) { return entry.first == question; });
    return found == known_.end() ? nullptr : found->second;
  }

  std::mutex mutex_;
  std::vector<std::pair<Question, std::shared_ptr<const void>>> known_;
};

}  // namespace joinsim::profile
