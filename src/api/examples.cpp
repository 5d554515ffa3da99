#include "api/session.h"
#include "core/error.h"
#include "core/text.h"

namespace joinsim::api {

std::vector<Example> Session::examples() {
  return {
#include "examples.inc"
  };
}

Example Session::example(const std::string& name) {
  std::vector<std::string> names;
  for (const Example& example : examples()) {
    if (same_name(example.name, name) || same_name(example.name + ".json", name)) return example;
    names.push_back(example.name);
  }
  throw InputError("example", "there is none called '" + name + "'",
                   suggestion(name, names, "'joinsim example' lists them."));
}

}  // namespace joinsim::api
