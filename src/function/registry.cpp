#include <algorithm>
#include <unordered_map>

#include "function/entries.h"

namespace joinsim {
namespace {

struct FunctionIndex {
  std::unordered_map<std::string_view, const Function*> by_name;
  std::unordered_map<Op, const Function*> by_op;

  FunctionIndex() {
    for (const Function* function : all_functions()) {
      by_op[function->op] = function;
      for (std::string_view names = function->names; !names.empty();) {
        const std::string_view name = names.substr(0, names.find(' '));
        by_name[name] = function;
        names.remove_prefix(std::min(name.size() + 1, names.size()));
      }
    }
  }
};

const FunctionIndex& function_index() {
  static const FunctionIndex index;
  return index;
}

}  // namespace

std::vector<const Function*> all_functions() {
  using namespace entries;
  std::vector<const Function*> all;
  for (const auto family :
       {logic,       arithmetic, casts,     numbers,   roundings, bits,      hashes,       strings,
        searches,    patterns,   encodings, urls,      formats,   dates,     times,        time_texts,
        collections, arrays,     maps,      documents, variants,  delimited, higher_order, environment,
        aggregates,  statistics, sketches,  windows,   generators}) {
    for (const Function& function : family()) all.push_back(&function);
  }
  return all;
}

const Function* find_function(std::string_view name) {
  const auto found = function_index().by_name.find(name);
  return found == function_index().by_name.end() ? nullptr : found->second;
}

const Function& function_of(Op op) { return *function_index().by_op.at(op); }

}  // namespace joinsim
