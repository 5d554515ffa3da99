#include <doctest/doctest.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "function/signature.h"

namespace joinsim {
namespace {

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream words{std::string(text)};
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

TEST_CASE("each of Spark's functions has an entry of its kind") {
  const std::map<std::string, FunctionKind> kinds{{"scalar", FunctionKind::Scalar},
                                                  {"aggregate", FunctionKind::Aggregate},
                                                  {"window", FunctionKind::Window},
                                                  {"generator", FunctionKind::Generator}};
  std::ifstream list(JOINSIM_ROOT "/tests/function/spark_functions.txt");
  int count = 0;
  for (std::string name, kind; list >> name >> kind; ++count) {
    const Function* function = find_function(name.substr(0, name.find("_outer")));
    CHECK_MESSAGE((function != nullptr && function->kind == kinds.at(kind)), name << " is " << kind);
  }
  CHECK(count > 500);
}

TEST_CASE("no name and no operator stands in two entries") {
  for (const Function* function : all_functions()) {
    for (const std::string& name : words_of(function->names)) CHECK_MESSAGE(find_function(name) == function, name);
    CHECK_MESSAGE((function->op == Op::Other || &function_of(function->op) == function), function->name());
  }
}

TEST_CASE("every signature parses, and takes some number of arguments") {
  for (const Function* function : all_functions()) {
    bool takes_some = false;
    for (std::size_t count = 0; count < 8; ++count) takes_some |= takes_count(*function, count);
    CHECK_MESSAGE(takes_some, function->name());
    const bool has_result = function->signature.find("->") != std::string_view::npos || function->type_rule != nullptr;
    CHECK_MESSAGE((has_result || function->op == Op::Cast || function->name() == "<try_cast>"), function->name());
  }
}

// Each line of the page's list is "- **Family.** `a` `b` ...", and the block stands between two comments.
TEST_CASE("docs/functions.md lists the functions that joinsim evaluates") {
  std::stringstream page;
  page << std::ifstream(JOINSIM_ROOT "/docs/functions.md").rdbuf();
  const std::string text = page.str();
  const std::size_t start = text.find("<!-- evaluated -->");
  REQUIRE(start != std::string::npos);
  std::set<std::string> listed;
  for (const std::string& word : words_of(text.substr(start, text.find("<!-- end -->", start) - start))) {
    if (word.starts_with('`')) listed.insert(word.substr(1, word.size() - 2));
  }
  for (const Function* function : all_functions()) {
    const bool is_evaluated =
        function->has_evaluator() || function->op != Op::Other || function->stands_for != Op::Other;
    for (const std::string& name : words_of(function->names)) {
      const bool is_internal = name.starts_with('<') && name.ends_with('>') && name != "<=>";
      if (!is_internal && function->kind != FunctionKind::Window)
        CHECK_MESSAGE((listed.erase(name) > 0) == is_evaluated, name);
    }
  }
  for (const std::string& name : listed) FAIL_CHECK(name << " is listed, but has no entry");
}

}  // namespace joinsim
