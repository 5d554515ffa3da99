#include <fmt/format.h>

#include "core/overloaded.h"
#include "core/text.h"
#include "report/phrases.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

namespace guess = scenario::guess;

struct GuessWords {
  std::string operator()(const guess::NearestRelease& it) const {
    return fmt::format("Spark {} follows the rules of {}{}", it.typed, to_string(it.nearest),
                       it.is_before_aqe ? ", with AQE off by default" : "");
  }
  std::string operator()(const guess::Heap& it) const {
    return fmt::format("{} has Spark's default heap of {}", it.of_driver ? "the driver" : "each executor",
                       format_size(it.size));
  }
  std::string operator()(const guess::LocalCores& it) const { return fmt::format("local[*] has {} cores", it.cores); }
  std::string operator()(const guess::ExecutorCores& it) const {
    return "each executor has Spark's default of " + counted(it.cores, "core");
  }
  std::string operator()(const guess::Executors& it) const {
    return fmt::format("there are {} executors, Spark's default", it.count);
  }
  std::string operator()(const guess::Speed& it) const {
    switch (it.of) {
      case guess::Speed::Of::Network: return fmt::format("each host's link carries {} Gbit/s", it.rate.value * 8e-9);
      case guess::Speed::Of::Disk: return "each host's disk moves " + format_rate(it.rate);
      case guess::Speed::Of::Reading: return "each host reads tables at " + format_rate(it.rate);
      case guess::Speed::Of::Writing: return "each host writes tables at " + format_rate(it.rate);
    }
    return {};
  }
  std::string operator()(const guess::DiskSpace& it) const { return "each host's disk holds " + format_size(it.size); }
  std::string operator()(guess::ObjectStore) const { return "tables lie in an object store, such as S3"; }
  std::string operator()(guess::DirectCommit) const {
    return "written files are committed where they lie, with no copy";
  }
  std::string operator()(const guess::ExecutorStartup& it) const {
    return "a new executor arrives in " + format_duration(it.time);
  }

  std::string operator()(const guess::Rows& it) const {
    return fmt::format("{} has {} rows", it.table, format_count(it.rows));
  }
  std::string operator()(const guess::Size& it) const {
    return fmt::format("{} takes {} on disk", it.table, format_size(it.size));
  }
  std::string operator()(const guess::Files& it) const {
    return fmt::format("{} is in {} files", it.table, format_count(it.files));
  }
  std::string operator()(const guess::MoreColumns& it) const {
    return fmt::format("{} has {} more columns of {} bytes", it.table, it.count, it.width);
  }
  std::string operator()(const guess::Format& it) const { return fmt::format("{} is a {} table", it.table, it.format); }
  std::string operator()(const guess::OneConnection& it) const {
    return fmt::format("{} is read over one connection, as it is without numPartitions", it.table);
  }
  std::string operator()(const guess::ColumnsOfTarget& it) const {
    return fmt::format("{} has the columns of {}", it.table, it.target);
  }
  std::string operator()(const guess::MergeKey& it) const {
    return fmt::format("the rows of {} match rows from all over {}", it.table, it.target);
  }
  std::string operator()(const guess::OrdinaryColumns& it) const {
    return fmt::format("{} has ordinary values in {}", it.table, joined(it.columns, ", "));
  }

  std::string operator()(const guess::UniqueKey& it) const {
    return dotted(it.column) + (it.room ? fmt::format(" has {} values", format_count(*it.room)) : " is a unique key");
  }
  std::string operator()(const guess::ForeignKey& it) const {
    return fmt::format("{} is drawn {}from the values of {}", dotted(it.column), it.is_even ? "evenly " : "",
                       dotted(it.parent));
  }
  std::string operator()(const guess::CompositeKey& it) const {
    return fmt::format("each ({}) of {} matches one row of {}", joined(it.columns, ", "), it.table, it.parent);
  }

  std::string operator()(const guess::EvenFlag& it) const { return dotted(it.column) + " is true in half of the rows"; }
  std::string operator()(const guess::Range& it) const {
    const auto show = [&](double number) { return format_value(from_number(number, it.type), it.type); };
    return fmt::format("{} runs from {} to {}", dotted(it.column), show(it.min), show(it.max));
  }
  std::string operator()(const guess::Texts& it) const {
    return fmt::format("{} has {} values of {} bytes", dotted(it.column), format_count(it.distinct), it.width);
  }
  std::string operator()(const guess::TestedTexts& it) const {
    return fmt::format("{} is {} in {} of the rows{}", dotted(it.column), joined(it.texts, " or ", quote_string),
                       format_share(it.share), it.texts.size() > 1 ? " each" : "");
  }

  std::string operator()(const guess::Identifier& it) const {
    return dotted(it.column) + (it.has_repeats ? " is nearly unique" : " is unique");
  }
  std::string operator()(const guess::Today& it) const {
    return "today is " + format_date(it.day) + (it.last_in ? ", the last day in " + dotted(*it.last_in) : "");
  }

  std::string operator()(const guess::FilterShare& it) const {
    return fmt::format("`{}` keeps {} of the rows", it.condition, format_share(it.share));
  }
  std::string operator()(const guess::KeysMeet& it) const {
    return fmt::format("each computed key of join {} that one side has is among those of the side with more", it.join);
  }
  std::string operator()(const guess::KeepsValuesApart& it) const {
    return fmt::format("`{}` has as many values as the text that it reads", it.expression);
  }
  std::string operator()(const guess::GrowingColumn& it) const {
    return fmt::format("{} grows with its table, to {}", dotted(it.column), counted(it.distinct, "value"));
  }
  std::string operator()(const guess::ListLength& it) const {
    return fmt::format("{} has {}", it.list, counted(it.length, "element"));
  }
  std::string operator()(const guess::HotKeyPartner& it) const {
    return fmt::format("the hot key {} of join {} finds {} partner, which has a chance of {}", it.key, it.join,
                       it.is_found ? "a" : "no", format_share(it.chance));
  }
};

std::string figure_words(const advise::OtherFigure& figure) {
  using Unit = advise::OtherFigure::Unit;
  switch (figure.unit) {
    case Unit::Count: return format_count(figure.amount);
    case Unit::Bytes: return format_size(Bytes(figure.amount));
    case Unit::Rows: return counted(figure.amount, "row");
    case Unit::NewestRows: return "matches in the newest " + counted(figure.amount, "row");
    case Unit::Columns: return counted(figure.amount, "column");
    case Unit::DistinctValues: return counted(figure.amount, "distinct value");
    case Unit::ShareOfRows: return format_share(figure.amount);
  }
  return {};
}

struct ConsequenceWords {
  std::string operator()(sim::Outcome outcome) const {
    return outcome == sim::Outcome::Ok ? "it succeeds" : fmt::format("it fails ({})", words(outcome));
  }
  std::string operator()(const advise::turn::Rows& rows) const {
    return fmt::format("{} gives {}, not {}", rows.join ? fmt::format("join {}", *rows.join) : "the query",
                       counted(rows.after, "row"), format_count(rows.before));
  }
  std::string operator()(const Shape& shape) const { return "the plan is " + to_string(shape); }
  std::string operator()(const advise::turn::Time& time) const {
    return "it takes about " + format_duration(time.after);
  }
};

}  // namespace

std::string words(const scenario::Assumption& assumption) { return std::visit(GuessWords(), assumption.guess); }

std::string words(const advise::Hinge& hinge) {
  return std::visit(Overloaded{[](const advise::Hinge::Turn& turn) {
                                 return fmt::format("at {} {}", figure_words(turn.at),
                                                    std::visit(ConsequenceWords(), turn.to));
                               },
                               [](const advise::Hinge::Empties& empty) {
                                 return fmt::format("that leaves {} with no rows",
                                                    empty.join ? fmt::format("join {}", *empty.join) : "a filter");
                               }},
                    hinge.how);
}

}  // namespace joinsim::report
