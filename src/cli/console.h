#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace joinsim::cli {

/// The three standard streams. Results go to one; warnings, errors and progress to the other.
class Console {
 public:
  struct Abilities {
    bool colour = false, progress = false, terminal = false;
  };

  Console(std::istream& in, std::ostream& out, std::ostream& err, Abilities abilities)
      : in_(in), out_(out), err_(err), abilities_(abilities) {}

  [[nodiscard]] std::istream& in() const { return in_; }
  [[nodiscard]] bool has_colour() const { return abilities_.colour; }
  /// Whether results go to a terminal.
  [[nodiscard]] bool is_terminal() const { return abilities_.terminal; }

  /// Writes a result as it is. Throws std::runtime_error if it cannot be written.
  void print(std::string_view text);

  /// Each warning is shown once, however often it comes.
  void warn(const std::vector<std::string>& warnings);
  void tell(std::string_view message);

  /// Takes the share done, and shows it once the work has taken long enough to wonder about.
  std::function<void(double)> progress(const std::string& doing);

 private:
  void erase_progress();

  std::istream& in_;
  std::ostream& out_;
  std::ostream& err_;
  Abilities abilities_;
  std::set<std::string> warned_;
  std::chrono::steady_clock::time_point quiet_until_;
  bool shows_progress_ = false;
};

}  // namespace joinsim::cli
