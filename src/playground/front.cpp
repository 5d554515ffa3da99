#include "playground/front.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <new>

#include "api/session.h"
#include "conf/secrets.h"
#include "core/memory_files.h"
#include "core/text.h"
#include "playground/controls.h"
#include "playground/quiz.h"
#include "playground/views.h"
#include "report/characters.h"
#include "report/glossary.h"
#include "report/sections.h"

namespace joinsim::playground {
namespace {

constexpr std::string_view kScenarioFile = "scenario";
constexpr Bytes kRowMemory = MiB * 512;

class PageListener final : public api::Listener {
 public:
  explicit PageListener(std::function<void(double)> on_progress) : on_progress_(std::move(on_progress)) {}

  void warn(const std::string& warning) override {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
  void advance(double share_done) override { on_progress_(share_done); }

  std::vector<std::string> warnings;

 private:
  std::function<void(double)> on_progress_;
};

/// One request.
class Call {
 public:
  Call(const Json& request, std::string file, const std::function<void(double)>& on_progress)
      : request_(request),
        file_(std::move(file)),
        listener_(std::make_shared<PageListener>(on_progress)),
        session_(files_, {.threads = 1, .memory = kRowMemory}, listener_) {}

  Json answer() {
    static const std::map<std::string, Json (Call::*)()> kViews{
        {"lessons", &Call::lessons},  {"lesson", &Call::lesson},   {"file", &Call::dropped_file},
        {"share", &Call::share},      {"answer", &Call::overview}, {"strategies", &Call::strategies},
        {"why", &Call::why},          {"walk", &Call::walk},       {"scale", &Call::scale},
        {"rows", &Call::rows},        {"tune", &Call::tune},       {"glossary", &Call::glossary},
        {"controls", &Call::controls}};
    const auto view = kViews.find(request_.value("view", ""));
    if (view == kViews.end()) throw InputError("", "the playground has no such view");
    Json json = (this->*view->second)();
    json["warnings"] = listener_->warnings;
    return json;
  }

 private:
  api::Source source() {
    files_->put(kScenarioFile, scenario_of(request_.at("editors")).dump());
    return {kScenarioFile};
  }

  [[nodiscard]] api::Overrides overrides() const {
    api::Overrides overrides;
    const Json edits = request_.value("overrides", Json::object());
    for (const auto& edit : edits.items()) overrides.set.emplace_back(edit.key(), edit.value().get<std::string>());
    return overrides;
  }

  [[nodiscard]] api::Simulation simulation() const {
    return {.timeline = true, .is_quick = request_.value("isQuick", false)};
  }

  advise::Answer quick_answer() {
    return session_.run({source(), overrides(), {.is_quick = true}}).each.front().answer;
  }

  static Json controls_of(const advise::Answer& answer) {
    return {{"controls", controls_for(answer)}, {"quiz", quiz_for(answer)}};
  }
  Json controls() { return controls_of(quick_answer()); }

  Json overview() {
    const api::Answers<advise::Answer> answers = session_.run({source(), overrides(), simulation()});
    const report::Report report = report_of(answers);
    Json json = controls_of(answers.each.front().answer);
    json["page"] = view_of(report.page);
    json["answer"] = *report.json;
    return json;
  }

  Json strategies() {
    const api::Simulation quick{.is_quick = true, .is_rough = simulation().is_quick};
    report::Page page;
    page.add_section(quick.is_rough ? "The strategies side by side, roughly" : "The strategies side by side",
                     report::comparison_table(session_.strategies({source(), overrides(), quick}).comparison));
    return {{"page", view_of(page)}};
  }

  Json why() {
    return {
        {"page",
         view_of(
             report_of(session_.explain({source(), overrides(), simulation()}), report::ExplainMode::Simple).page)}};
  }

  Json walk() {
    const report::Walks walks = session_.walk({source(), without_strategy()});
    std::vector<report::Film> films;
    films.reserve(walks.walks.size());
    for (const exec::Walk& walk : walks.walks) films.push_back(report::walk_film(walks.specimen, walk));
    return {{"films", view_of(films)}, {"page", view_of(report::specimen_page(walks.specimen))}};
  }

  [[nodiscard]] api::Overrides without_strategy() const {
    api::Overrides all = overrides();
    all.set.emplace_back("strategy", "null");
    return all;
  }

  Json scale() {
    const std::vector<report::Film> films = report::scale_films(quick_answer().prediction);
    report::Page page;
    if (films.empty()) page.add(report::Paragraph{"This job shuffles nothing, and holds nothing against a limit."});
    return {{"films", view_of(films)}, {"page", view_of(page)}};
  }

  Json rows() {
    constexpr double kMostRows = 1e6;
    double most = 1;
    const advise::Subject subject = quick_answer().subject;
    for (const scenario::Table& table : subject->tables) most = std::max(most, table.rows);
    const double shrinking = std::pow(10, std::max(0.0, std::ceil(std::log10(most / kMostRows))));
    report::Page page = report::exec_report(session_.exec({source(), overrides(), 1 / shrinking})).page;
    if (shrinking > 1) {
      page.blocks.emplace(page.blocks.begin() + 1,
                          report::Paragraph{fmt::format("The tables were made {} times smaller, to fit the browser.",
                                                        format_count(shrinking)),
                                            report::Tone::Caution});
    }
    return {{"page", view_of(page)}};
  }

  Json tune() {
    const api::Answers<advise::Tuning> tuned = session_.tune({source(), overrides(), simulation()});
    Json json{{"page", view_of(report_of(tuned).page)}};
    if (const advise::Tuning& tuning = tuned.each.front().answer; !tuning.changes.empty())
      json["editors"] = editors_of(tuning.scenario.json());
    return json;
  }

  Json glossary() { return {{"page", view_of({.blocks = {report::Heading{"Glossary"}, report::glossary_table()}})}}; }

  /// The editors, as they may go into a link: as they were typed, unless they hold a secret.
  Json share() {
    Json editors = request_.at("editors");
    const Json typed = scenario_of(editors), safe = api::Session::without_secrets(scenario::Document(typed)).json();
    // A line that is commented out, or overridden by a later one, may hold one too.
    const bool is_safe = safe == typed && !speaks_of_secrets(editors.value("settings", ""));
    return {{"editors", is_safe ? editors : editors_of(safe)}, {"hidesSecrets", safe != typed}};
  }

  Json lessons() {
    Json all = Json::array();
    for (const auto& [name, text] : api::Session::examples())
      all.push_back({{"name", name}, {"variants", scenario::Document::parse(text).variant_names()}});
    return {{"lessons", std::move(all)}};
  }

  static Json opened(const scenario::Document& document, const std::string& note) {
    return {{"editors", editors_of(document.json())}, {"note", note}};
  }

  Json lesson() {
    const auto document = scenario::Document::parse(api::Session::example(request_.value("name", "")).text);
    const std::string variant = request_.value("variant", "");
    return opened(variant.empty() ? document : document.variant(variant), document.json().value("description", ""));
  }

  /// The name tells a log's codec.
  Json dropped_file() {
    const api::Source dropped{Path(request_.value("name", "file")).filename()};
    files_->put(dropped.path, std::move(file_));
    api::Overrides chosen;
    if (request_.contains("query")) chosen.query = request_["query"].get<std::int64_t>();
    const api::Opened input = session_.open(dropped, chosen);
    static_cast<void>(input.scenario.load());
    Json json = opened(input.scenario, input.origin ? report::origin_text(*input.origin)
                                                    : input.scenario.json().value("description", ""));
    if (!input.origin) return json;
    for (const eventlog::InspectedQuery& query : session_.inspect({dropped}).queries) {
      if (query.tasks == 0) continue;
      json["queries"].push_back({{"id", query.id},
                                 {"label", fmt::format("Query {}, {}: {}", query.id, format_duration(query.elapsed),
                                                       report::shortened(report::printable(query.description), 40))}});
    }
    return json;
  }

  const Json& request_;
  std::string file_;
  std::shared_ptr<MemoryFiles> files_ = std::make_shared<MemoryFiles>();
  std::shared_ptr<PageListener> listener_;
  api::Session session_;
};

Json refusal(std::string_view message, Json place = {}) {
  if (const std::string lead = std::string(kScenarioFile) + ": "; message.starts_with(lead))
    message.remove_prefix(lead.size());
  return {{"error", {{"message", joined(report::printable_lines(message), "\n")}, {"place", std::move(place)}}}};
}

Json answered(const Json& request, std::string file, const std::function<void(double)>& on_progress) {
  try {
    return Call(request, std::move(file), on_progress).answer();
  } catch (const InputError& error) {
    return refusal(error.what(), request.contains("editors") ? place_of(error, request["editors"]) : Json());
  }
}

}  // namespace

std::string answer(std::string_view request, std::string file, const std::function<void(double)>& on_progress) {
  Json json;
  try {
    json = answered(Json::parse(request), std::move(file), on_progress);
  } catch (const std::bad_alloc&) {
    json = refusal("This needs more memory than a browser gives. The joinsim command can do it.");
  } catch (const std::exception& error) {
    json = refusal(fmt::format("joinsim could not answer: {}", error.what()));
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace joinsim::playground
