// joinsim._core: the requests of src/api and their reports. joinsim/_core.pyi has the same names.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <deque>
#include <sstream>

#include "api/session.h"
#include "cli/terminal.h"
#include "conf/settings.h"
#include "core/error.h"
#include "plan/print.h"
#include "prepare/printed_plan.h"
#include "python/store_files.h"
#include "report/describe_report.h"

namespace joinsim::python {
namespace {

namespace nb = nanobind;

/// Keeps the warnings for Python to raise, and lets Ctrl-C end a request.
class PythonListener final : public api::Listener {
 public:
  void warn(const std::string& warning) override { warnings.push_back(warning); }

  void advance(double /*share_done*/) override {
    constexpr std::chrono::milliseconds kBetweenLooks{50};
    const auto now = std::chrono::steady_clock::now();
    if (now - last_look_ < kBetweenLooks) return;
    last_look_ = now;
    const nb::gil_scoped_acquire python;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }

  std::vector<std::string> warnings;

 private:
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
};

/// One call from Python: its session, and the parts of its request.
struct Call {
  explicit Call(nb::object python_stores)
      : stores(std::move(python_stores)), session(std::make_shared<StoreFiles>(stores), {}, listener) {}

  nb::object stores;
  std::shared_ptr<PythonListener> listener = std::make_shared<PythonListener>();
  api::Session session;
  std::deque<std::istringstream> texts;
  std::vector<api::Source> sources;
  api::Overrides overrides;
  api::Simulation simulation{.timeline = true};
  api::Check check;
};

void bind_requests(nb::module_& module) {
  using api::Overrides;
  nb::class_<Overrides>(module, "Overrides")
      .def_rw("query", &Overrides::query)
      .def_rw("all_queries", &Overrides::all_queries)
      .def_rw("variants", &Overrides::variants)
      .def_rw("sql", &Overrides::sql)
      .def_rw("properties_files", &Overrides::properties_files)
      .def_rw("conf", &Overrides::conf)
      .def_rw("set", &Overrides::set)
      .def_rw("join", &Overrides::join)
      .def_rw("patch", &Overrides::patch)
      .def_rw("scale", &Overrides::scale)
      .def("force", [](Overrides& overrides, const std::string& strategy) {
        overrides.strategy = parse_strategy(strategy);
        if (!overrides.strategy)
          throw InputError("strategy", "it must be broadcast, merge, shuffle_hash or nested_loop");
      });
  nb::class_<api::Simulation>(module, "Simulation")
      .def_rw("model", &api::Simulation::model)
      .def_rw("seed", &api::Simulation::seed);
  nb::class_<api::Check>(module, "Check")
      .def_rw("is_wanted", &api::Check::is_wanted)
      .def_rw("headroom", &api::Check::headroom)
      .def_rw("baseline", &api::Check::baseline);
}

void bind_report(nb::module_& module) {
  using report::Format;
  nb::enum_<Format>(module, "Format")
      .value("text", Format::Text)
      .value("markdown", Format::Markdown)
      .value("csv", Format::Csv)
      .value("json", Format::Json)
      .value("html", Format::Html);
  nb::class_<report::Report>(module, "Report")
      .def("render", [](const report::Report& report, Format format) { return render(report, {format}); })
      .def("sheet",
           [](const report::Report& report) { return std::pair(report.page.sheet.header, report.page.sheet.rows); });
}

void bind_call(nb::module_& module) {
  using Words = std::vector<std::string>;
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Call>(module, "Call")
      .def(nb::init<nb::object>())
      .def_rw("overrides", &Call::overrides)
      .def_rw("simulation", &Call::simulation)
      .def_rw("check", &Call::check)
      .def("warnings", [](const Call& call) { return call.listener->warnings; })
      .def("add_file", [](Call& call, const Path& path) { call.sources.push_back({path}); })
      .def("add_text",
           [](Call& call, const std::string& name, const std::string& text) {
             call.sources.push_back({{}, &call.texts.emplace_back(text), name});
           })
      .def(
          "run",
          [](Call& c) {
            return report_of(c.session.run({c.sources.at(0), c.overrides, c.simulation, c.check}));
          },
          without_gil)
      .def(
          "explain",
          [](Call& c) {
            return report_of(c.session.explain({c.sources.at(0), c.overrides, c.simulation}),
                             report::ExplainMode::Simple);
          },
          without_gil)
      .def(
          "compare",
          [](Call& c) {
            return report_of(c.session.compare({c.sources, c.overrides, c.simulation, c.check}));
          },
          without_gil)
      .def(
          "sweep",
          [](Call& c, const Words& vary) {
            return report_of(c.session.sweep({c.sources.at(0), c.overrides, c.simulation, vary}));
          },
          without_gil)
      .def(
          "tune",
          [](Call& c, bool cost, bool resize, const std::optional<std::string>& deadline) {
            const api::Goal goal{
                .cost = cost, .resize = resize, .deadline = deadline ? parse_duration(*deadline) : std::nullopt};
            if (deadline && !goal.deadline)
              throw InputError("deadline", "'" + *deadline + "' is not a time", "Write it like 20min.");
            return report_of(c.session.tune({c.sources.at(0), c.overrides, c.simulation, c.check, goal}));
          },
          without_gil)
      .def(
          "inspect",
          [](Call& c) {
            return report::inspect_report(c.session.inspect({c.sources.at(0), c.overrides.query}));
          },
          without_gil)
      .def(
          "describe",
          [](Call& c, const std::vector<Path>& paths, const Path& output, const std::vector<Path>& queries,
             const Words& keep, const Words& hide) {
            return report::describe_report(c.session.describe({paths, output, queries, keep, hide}));
          },
          without_gil)
      .def(
          "layout_of", [](Call& c, const Path& table) { return c.session.layout_of(table); }, without_gil);
}

void bind_tables(nb::module_& module) {
  using prepare::PlanSource;
  nb::class_<data::Layout>(module, "Layout")
      .def_ro("files", &data::Layout::files)
      .def_prop_ro("rows", &data::Layout::rows)
      .def_prop_ro("size", [](const data::Layout& layout) { return layout.size.value; });
  nb::class_<PlanSource>(module, "PlanSource")
      .def_ro("name", &PlanSource::name)
      .def_ro("format", &PlanSource::format)
      .def_ro("keys", &PlanSource::keys)
      .def_prop_ro("table", [](const PlanSource& source) { return source.address.table; })
      .def_prop_ro("path", [](const PlanSource& source) { return source.address.path; })
      .def_prop_ro("stated_size", [](const PlanSource& source) { return source.stated_size.value_or(Bytes()).value; });
  module.def("sources_of_plan", prepare::sources_of_plan, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace
}  // namespace joinsim::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace joinsim;
  const nanobind::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  input_error.attr("__module__") = "joinsim";
  module.attr("version") = JOINSIM_VERSION;
  module.def("is_setting", [](std::string_view key) { return find_setting(key) != nullptr; });
  module.def("run_in_terminal", cli::run_in_terminal, nanobind::call_guard<nanobind::gil_scoped_release>());
  python::bind_requests(module);
  python::bind_report(module);
  python::bind_call(module);
  python::bind_tables(module);
}
