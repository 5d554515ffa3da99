#include "measure/saved_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "measure/saved_column.h"
#include "scenario/columns.h"

namespace joinsim::measure {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kHeading = R"({"joinsim_measurements":)";
constexpr int kSavedFormat = 1;

std::string line_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

/// A table's line opens with its name, so that it is found without parsing the others.
std::string opening_of(const std::string& table) {
  std::string opening = line_of(Json::array({lower(table)}));
  opening.resize(opening.size() - 2);
  return opening + ',';
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

class SavedTable final : public MeasuredTable {
 public:
  SavedTable(const Location& file, const std::string& table, const TimeZone& zone) : place_(file.path.string()) {
    checked([&] {
      const std::unique_ptr<MappedFile> mapped = file.map();
      std::string_view text = without_byte_order_mark(mapped->bytes());
      check_heading(take_line(text));
      const std::string whole = opening_of(table), last_part = opening_of(table.substr(table.rfind('.') + 1));
      std::string_view line;
      while (!text.empty() && !line.starts_with(whole) && !line.starts_with(last_part)) line = take_line(text);
      if (!line.starts_with(whole) && !line.starts_with(last_part))
        throw InputError("", fmt::format("it has no table '{}'", table), "Keep the name that describe gave the table");
      read_outline(Json::parse(line).at(1), zone);
      for (std::size_t i = 0; i < outline_.columns.size(); ++i) lines_.emplace_back(take_line(text));
    });
    known_.resize(lines_.size());
  }

  [[nodiscard]] const scenario::Table& outline() const override { return outline_; }

  [[nodiscard]] std::vector<scenario::Column> columns(std::span<const std::size_t> places) const override {
    const std::lock_guard lock(mutex_);
    std::vector<scenario::Column> columns(places.size());
    parallel_for(places.size(), [&](std::size_t i) {
      const std::size_t place = places[i];
      if (!known_[place]) {
        checked([&] {
          known_[place] = column_from(Json::parse(lines_[place]), outline_.columns[place], outline_.rows, sample_rows_);
        });
      }
      columns[i] = *known_[place];
    });
    return columns;
  }

 private:
  template <typename Read>
  void checked(Read read) const {
    try {
      read();
    } catch (const InputError& error) {
      throw error.inside(place_);
    } catch (const Json::exception&) {
      throw damaged().inside(place_);
    }
  }

  static void check_heading(std::string_view line) {
    if (!starts_like_saved_text(line))
      throw InputError("", "it does not hold measurements", "Name the file that joinsim describe wrote");
    if (Json::parse(line).front().get<int>() > kSavedFormat)
      throw InputError("", fmt::format("this release reads measurements up to format {}", kSavedFormat),
                       "Use a newer joinsim");
  }

  void read_outline(const Json& json, const TimeZone& zone) {
    outline_.rows = json.at("rows");
    outline_.size = Bytes(json.at("size").get<double>());
    outline_.files = json.at("files");
    sample_rows_ = json.at("sample_rows");
    if (!(outline_.rows >= 0 && outline_.size.value >= 0 && outline_.files >= 0) ||
        static_cast<double>(sample_rows_) > std::min(outline_.rows, 1e7))
      throw damaged();
    for (const Json& entry : json.at("columns")) {
      const auto type = parse_type(entry.at(1).get<std::string>());
      if (!type) throw damaged();
      scenario::Column& column =
          outline_.columns.emplace_back(scenario::plain_column(entry.at(0), in_zone(*type, zone)));
      if (entry.size() > 2)
        column.stored_bytes = Bytes(std::max(0.0, entry[2].get<double>()) / std::max(outline_.rows, 1.0));
    }
  }

  std::string place_;
  scenario::Table outline_;
  std::size_t sample_rows_ = 0;
  std::vector<std::string> lines_;  // of the columns
  mutable std::mutex mutex_;
  mutable std::vector<std::optional<scenario::Column>> known_;
};

}  // namespace

std::string saved_text(std::span<const scenario::Table> tables) {
  std::string text = fmt::format("{}{}}}\n", kHeading, kSavedFormat);
  for (const scenario::Table& table : tables) {
    Json outline{{"rows", table.rows}, {"size", table.size.value}, {"files", table.files}, {"sample_rows", 0}};
    outline["columns"] = Json::array();
    for (const scenario::Column& column : table.columns) {
      Json& entry = outline["columns"].emplace_back(Json::array({column.name, to_string(column.type)}));
      if (column.stored_bytes) entry.push_back(std::llround(column.stored_bytes->value * table.rows));
      if (column.measurement && column.measurement->cells)
        outline["sample_rows"] = column.measurement->cells->of_rows.size();
    }
    text += line_of(Json::array({lower(table.name), outline}));
    for (const scenario::Column& column : table.columns) text += line_of(json_of(column, table.rows));
  }
  return text;
}

bool starts_like_saved_text(std::string_view text) { return text.starts_with(kHeading); }

std::shared_ptr<const MeasuredTable> open_saved(const Location& file, const std::string& table, const TimeZone& zone) {
  return std::make_shared<const SavedTable>(file, table, zone);
}

}  // namespace joinsim::measure
