#include "cli/output.h"

#include "cli/signals.h"
#include "core/disk_files.h"

namespace joinsim::cli {
namespace {

constexpr std::array<Choice<report::Format>, 5> kFormats{{{"text", report::Format::Text},
                                                          {"markdown", report::Format::Markdown},
                                                          {"csv", report::Format::Csv},
                                                          {"json", report::Format::Json},
                                                          {"html", report::Format::Html}}};

std::string label_of(api::Step step, const std::string& file) {
  switch (step) {
    case api::Step::ReadingLog: return "Reading " + file;
    case api::Step::LoadingTables: return "Loading the tables";
    case api::Step::Sampling: return "Sampling the tables";
    case api::Step::FindingKeys: return "Finding the keys";
    case api::Step::Measuring: return "Measuring the columns";
    case api::Step::MeasuringQueries: return "Measuring the queries";
    case api::Step::Simulating: return "Simulating";
    case api::Step::Comparing: return "Comparing";
    case api::Step::Sweeping: return "Sweeping";
    case api::Step::Tuning: return "Tuning";
    case api::Step::Fitting: return "Fitting";
    case api::Step::Verifying: return "Verifying";
    case api::Step::Executing: return "Running the query";
    case api::Step::Writing: break;
  }
  return "Writing " + file;
}

class ConsoleListener final : public api::Listener {
 public:
  explicit ConsoleListener(Console& console) : console_(console) {}

  void warn(const std::string& warning) override { console_.tell("warning: " + warning); }
  void begin(api::Step step, const std::string& file) override { console_.begin_progress(label_of(step, file)); }
  void advance(double share_done) override { console_.show_progress(share_done); }

 private:
  Console& console_;
};

}  // namespace

api::Session open_session(Console& console, api::Limits limits) {
  return api::Session(std::make_shared<DiskFiles>(note_draft), limits, std::make_shared<ConsoleListener>(console));
}

Options format_option(const std::vector<std::string>& more) {
  std::vector<std::string> choices = names_of(kFormats);
  choices.insert(choices.end(), more.begin(), more.end());
  return {{"format", "NAME", "the form of the answer", choices}};
}

report::Format format_of(const Arguments& arguments) { return chosen(kFormats, arguments.text("format")); }

void print_report(const report::Report& report, const Arguments& arguments, Console& console) {
  console.print(render(report, {format_of(arguments), console.has_colour()}));
}

ExitStatus status_after(const std::optional<report::CheckResult>& check, bool has_failed, Console& console) {
  if (!check || !has_failed) return kAnswered;
  for (const std::string& reason : breach_sentences(*check)) console.tell("check failed: " + reason);
  return kCheckFailed;
}

}  // namespace joinsim::cli
