// The engine, as worker.js sees it.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include "playground/front.h"

namespace {

std::string answer(const std::string& request, std::string file, const emscripten::val& on_progress) {
  return joinsim::playground::answer(request, std::move(file), [&](double share_done) { on_progress(share_done); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(joinsim) { emscripten::function("answer", answer); }
