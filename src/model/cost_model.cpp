#include "model/cost_model.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::model {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxModelBytes = 1 << 20;
constexpr std::array<std::pair<const char*, Bytes Machine::*>, 6> kMachineFields{
    {{"near_cache", &Machine::near_cache},
     {"far_cache", &Machine::far_cache},
     {"idle_heap", &Machine::idle_heap},
     {"idle_native", &Machine::idle_native},
     {"python_worker", &Machine::python_worker},
     {"listed_file", &Machine::listed_file}}};

constexpr std::array<std::pair<const char*, double Scaling::*>, 9> kScalingFields{
    {{"speed", &Scaling::speed},
     {"speed_gain", &Scaling::speed_gain},
     {"second_thread", &Scaling::second_thread},
     {"task_spread", &Scaling::task_spread},
     {"brief_spread", &Scaling::brief_spread},
     {"dirty_share", &Scaling::dirty_share},
     {"far_blocks", &Scaling::far_blocks},
     {"named_range", &Scaling::named_range},
     {"unnamed_range", &Scaling::unnamed_range}}};

double amount(const Json& value, const std::string& place) {
  constexpr double kLargest = 1e18;
  if (!value.is_number() || value < 0 || value > kLargest)
    throw InputError(place, "this must be a number from 0 to 1e18");
  return value.get<double>();
}

const Json& object(const Json& value, const std::string& place) {
  if (!value.is_object())
    throw InputError(place, "this must be an object", "A model file is written by `joinsim calibrate`");
  return value;
}

void read_costs(const Json& costs, CostModel& model) {
  std::vector<std::string> names;
  names.reserve(kCosts);
  for (const Cost cost : kAllCosts) names.emplace_back(describe(cost).name);
  for (const auto& entry : object(costs, "costs").items()) {
    const std::string place = "costs." + entry.key();
    const auto cost = find_cost(entry.key());
    if (!cost) throw InputError(place, "there is no such cost", suggestion(entry.key(), names));
    model.costs[*cost] = amount(object(entry.value(), place).value("seconds", Json()), place + ".seconds");
  }
}

template <typename Group, typename Figure, std::size_t kCount>
void read_figures(const Json& figures, const std::string& name,
                  const std::array<std::pair<const char*, Figure Group::*>, kCount>& fields, Group& group) {
  for (const auto& entry : object(figures, name).items()) {
    const std::string place = fmt::format("{}.{}", name, entry.key());
    const auto field = std::ranges::find_if(fields, [&](const auto& known) { return entry.key() == known.first; });
    if (field == fields.end()) throw InputError(place, "there is no such figure");
    group.*field->second = Figure(amount(entry.value(), place));
  }
}

void check_scaling(const Scaling& scaling) {
  const auto check = [](const char* name, double figure, double least, double most) {
    if (figure < least || figure > most)
      throw InputError(fmt::format("scaling.{}", name), fmt::format("this must be from {} to {}", least, most));
  };
  check("speed_gain", scaling.speed_gain, 0, 2);
  check("second_thread", scaling.second_thread, 0, 1);
  check("task_spread", scaling.task_spread, 0, 0.25);
  check("brief_spread", scaling.brief_spread, 0, 0.25);
  check("dirty_share", scaling.dirty_share, 0, 1);
  check("far_blocks", scaling.far_blocks, 0, 1);
}

/// Whatever the file leaves out keeps its value in `model`, so a file stays valid when a release adds a cost.
CostModel read_over(CostModel model, std::string_view text) {
  if (text.size() > kMaxModelBytes) throw InputError("", "this is too large to be a model file");
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    return depth < 8 ? true : throw InputError("", "this nests too deeply to be a model file");
  };
  Json json;
  try {
    json = Json::parse(text, limit_depth, true, true);
  } catch (const Json::parse_error& error) {
    throw InputError::at("", text, error.byte - 1, "this is not valid JSON",
                         "A model file is UTF-8 text written by `joinsim calibrate`");
  } catch (const Json::exception&) {
    throw InputError("", "a number is out of range");
  }
  if (object(json, "").value("format", Json()) != CostModel::kFormatVersion) {
    throw InputError("format", fmt::format("this release reads model files of format {}", CostModel::kFormatVersion),
                     "A model file is written by `joinsim calibrate`");
  }
  for (const auto& entry : json.items()) {
    const std::string& key = entry.key();
    if (key == "costs") {
      read_costs(entry.value(), model);
    } else if (key == "machine") {
      read_figures(entry.value(), key, kMachineFields, model.machine);
    } else if (key == "scaling") {
      read_figures(entry.value(), key, kScalingFields, model.scaling);
      check_scaling(model.scaling);
    } else if (key == "error" || key == "largest_rows") {
      (key == "error" ? model.error : model.largest_rows) = amount(entry.value(), key);
    } else if (key == "fitted_on") {
      if (!entry.value().is_string()) throw InputError(key, "this must be text");
      model.fitted_on = entry.value();
    } else if (key != "format") {
      throw InputError(key, "a model file has no such key",
                       suggestion(key, {"costs", "machine", "scaling", "error", "largest_rows", "fitted_on"}));
    }
  }
  return model;
}

}  // namespace

const CostModel& CostModel::built_in() {
  static const CostModel model = read_over({.is_built_in = true},
#include "default_model.inc"
  );
  return model;
}

CostModel CostModel::parse(std::string_view json) {
  CostModel start = built_in();
  start.is_built_in = false;
  start.scaling.speed = 0;
  return read_over(std::move(start), json);
}

CostModel CostModel::at_speed(double speed) const {
  CostModel model = *this;
  if (scaling.speed == 0) return model;
  const double factor = std::pow(scaling.speed / speed, scaling.speed_gain);
  for (const Cost cost : kAllCosts) model.costs[cost] *= describe(cost).follows_processor() ? factor : 1;
  model.scaling.speed = speed;
  return model;
}

std::string CostModel::to_json() const {
  const auto rounded = [](double number) { return std::stod(fmt::format("{:.4g}", number)); };
  Json json{{"format", kFormatVersion},
            {"fitted_on", fitted_on},
            {"error", rounded(error)},
            {"largest_rows", std::llround(largest_rows)}};
  for (const auto& [name, field] : kMachineFields) json["machine"][name] = std::llround((machine.*field).value);
  for (const auto& [name, field] : kScalingFields) json["scaling"][name] = rounded(scaling.*field);
  for (const Cost cost : kAllCosts) {
    const CostInfo info = describe(cost);
    json["costs"][std::string(info.name)] = {{"seconds", rounded(costs[cost])}, {"per", info.unit}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace joinsim::model
