#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "profile/answers.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// The truth about one node, with what had to be assumed for it and for the nodes beneath.
struct NodeProfile {
  std::shared_ptr<const Relation> relation;
  double key_matches = 0;
  std::vector<scenario::Assumption> assumed;
  std::shared_ptr<Answers> answers = std::make_shared<Answers>();
};

/// All that a node's rows depend on, besides the data.
struct Signature {
  std::vector<double> figures;  // its kind, its settings and its columns' ids
  Exprs expressions;
  std::vector<std::shared_ptr<const Signature>> inputs;  // each as ProfileCache::intern() gave it
  std::size_t hash = 0;
};
using SignaturePtr = std::shared_ptr<const Signature>;

/// Most of a command's trials change only settings and hints, and AQE plans the same joins again and again, so the
/// same rows are asked for many times. It may be called from several threads.
class ProfileCache {
 public:
  ProfileCache() = default;
  explicit ProfileCache(scenario::Scenario scenario) : scenario_(std::move(scenario)) {}

  /// The profiles point into this one, so it stands for every scenario that it suits.
  [[nodiscard]] const scenario::Scenario& scenario() const { return scenario_; }
  /// Whether the same plan has the same rows there.
  [[nodiscard]] bool suits(const scenario::Scenario& other) const;

  /// The one pointer for all that are equal.
  SignaturePtr intern(Signature signature);
  std::shared_ptr<const NodeProfile> find(const SignaturePtr& signature);
  void add(const SignaturePtr& signature, std::shared_ptr<const NodeProfile> profile);

 private:
  scenario::Scenario scenario_;
  std::mutex mutex_;
  std::unordered_multimap<std::size_t, SignaturePtr> signatures_;
  std::map<SignaturePtr, std::shared_ptr<const NodeProfile>> profiles_;
  std::size_t columns_ = 0;  // in all of the profiles
};

}  // namespace joinsim::profile
