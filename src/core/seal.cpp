#include "core/seal.h"

#include <fmt/format.h>

#include "core/murmur3.h"

namespace joinsim {

std::string Seal::on(std::string_view rest) const {
  return fmt::format("{}Written by joinsim {}, which replaces it unless it has been edited. Checksum {:08x}{}\n{}",
                     opening, command, static_cast<std::uint32_t>(murmur3::hash_bytes(rest, 0)), closing, rest);
}

bool Seal::is_intact_on(std::string_view text) const {
  return text.starts_with(opening) && text == on(text.substr(text.find('\n') + 1));
}

}  // namespace joinsim
