#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace joinsim::playground {

/// Answers one request of the page. Both are JSON, whose forms web/types.js gives. Bad input is answered with an
/// `error`. `file` holds the bytes of a dropped file. Nothing is kept between requests, and no other file can be read.
std::string answer(std::string_view request, std::string file, const std::function<void(double)>& on_progress);

}  // namespace joinsim::playground
