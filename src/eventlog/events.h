#pragma once

#include <memory>
#include <string_view>

#include "eventlog/application.h"

namespace joinsim::eventlog {

/// The last part of the event's name, if the line starts as Spark starts an event; otherwise empty.
std::string_view event_name(std::string_view line);

/// Folds a log's events, one line at a time, into an Application.
class EventReader {
 public:
  EventReader();
  ~EventReader();

  /// False if the line is no whole event. kLinePadding readable bytes must follow it.
  bool read(std::string_view padded_line);

  Application finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace joinsim::eventlog
