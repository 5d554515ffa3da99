#include "api/workspace.h"

#include <istream>

namespace joinsim::api {

Workspace::Workspace(Session& session)
    : session_(session), resources_(session.resources_), files_(std::make_shared<InputFiles>(session.files_)) {
  // The last request's tables stay, since the next is likely to be about them too.
  tables().forget_unused();
}

std::string Workspace::read(const Path& path) const { return read_text(*files_->open(path)); }

void Workspace::check_output(const Path& path) const {
  within(path.string(), [&] { files_->check_output(path); });
}

void Workspace::write(const Path& path, const Files::Producer& produce) {
  within(path.string(), [&] { files_->write(path, produce); });
}

void Workspace::make_folder(const Path& path) {
  within(path.string(), [&] { files_->make_folder(path); });
}

advise::Context Workspace::context_for(const Simulation& simulation) const {
  advise::Context context{.seed = simulation.seed,
                          .timeline = simulation.timeline,
                          .is_quick = simulation.is_quick,
                          .is_rough = simulation.is_rough,
                          .tables = session_.tables_};
  if (const auto& path = simulation.model) {
    context.model = within(path->string(), [&] { return model::CostModel::parse(read(*path)); });
  }
  return context;
}

void Workspace::warn(const std::vector<std::string>& warnings) {
  for (const auto& warning : warnings) {
    if (warned_.insert(warning).second) session_.listener_->warn(warning);
  }
}

std::function<void(double)> Workspace::begin(Step step, const std::string& file) {
  session_.listener_->begin(step, file);
  return [listener = session_.listener_](double share) { listener->advance(share); };
}

}  // namespace joinsim::api
