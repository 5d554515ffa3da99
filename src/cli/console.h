#pragma once

#include <chrono>
#include <iosfwd>
#include <string>
#include <string_view>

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

  void tell(std::string_view message);

  /// Progress shows once the work has taken long enough to wonder about.
  void begin_progress(const std::string& doing);
  void show_progress(double share_done);

 private:
  void erase_progress();

  std::istream& in_;
  std::ostream& out_;
  std::ostream& err_;
  Abilities abilities_;
  std::string doing_;
  std::chrono::steady_clock::time_point quiet_until_;
  bool shows_progress_ = false;
};

}  // namespace joinsim::cli
