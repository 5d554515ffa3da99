#include "function/entries.h"

// Functions of dates and times.
namespace joinsim::entries {
namespace {

Value truncated_time(const Invocation& call) {
  const auto local = truncate_timestamp(call.text(0), call.types[1].zone().to_local(call.whole(1)));
  return local ? Value(call.result.zone().to_instant(*local)) : Value();
}

constexpr std::array kDateEntries{
    scalar("current_date curdate", "-> date",
           [](const Invocation& call) -> Value { return day_of(call.clock.zone.to_local(call.clock.now)); })
        .reads_clock(),
    scalar("current_timestamp now", "-> timestamp", [](const Invocation& call) -> Value { return call.clock.now; })
        .reads_clock(),
    scalar("date_add", "date, int -> date").becomes(Op::Add),
    scalar("date_sub", "date, int -> date").becomes(Op::Subtract),
    scalar("date_trunc", "string, timestamp -> timestamp", truncated_time).costs(Effort::Calendar),
};

}  // namespace

std::span<const Function> dates() { return kDateEntries; }

}  // namespace joinsim::entries
