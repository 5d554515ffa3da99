#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// The parts of structs, arrays and maps, and what their use shows about a column that nobody described.
namespace joinsim::sql {
namespace {

/// The part of `type` at the end of a path, or null.
const DataType* part_at(const DataType& type, std::span<const std::string> path) {
  if (path.empty()) return &type;
  const auto position = type.position_of(path[0]);
  return position ? part_at(type.part(*position), path.subspan(1)) : nullptr;
}

DataType with_part_at(const DataType& type, std::span<const std::string> path, const DataType& part) {
  if (path.empty()) return part;
  std::vector<DataType> parts;
  for (const StructField& field : type.fields())
    parts.push_back(same_name(field.name, path[0]) ? with_part_at(field.type, path.subspan(1), part) : field.type);
  return with_parts(type, parts);
}

/// `x.a` suits a struct, an array of them and a map, and `size(x)` suits the last two. So a guess may give way to a
/// later one, but never to an earlier one.
bool outranks(const DataType& later, const DataType& earlier) {
  return (later.kind == Kind::Array && earlier.kind == Kind::Struct) ||
         (later.kind == Kind::Map && earlier.kind != Kind::Map && earlier.is_nested());
}

}  // namespace

ExprPtr any_element(const ExprPtr& collection) {
  return call(Op::Subscript, collection->type.fields().back().type, {collection, literal({}, kVoid)});
}

/// A lambda's variable, or a column, and the fields after it: `c.address.city`. Null for any other name.
ExprPtr Analyzer::nested_name(const ast::Expression& syntax, const Clause& clause) {
  const std::vector<std::string>& path = syntax.path;
  const auto with_fields = [&](ExprPtr whole, std::size_t from) {
    for (std::size_t i = from; i < path.size(); ++i)
      whole = part_of(Op::Field, whole, literal(path[i], kString), syntax.span);
    return whole;
  };
  for (auto variable = clause.variables.rbegin(); variable != clause.variables.rend(); ++variable) {
    if (same_name(variable->name, path[0])) return with_fields(make_expr(LambdaVariable{*variable}, variable->type), 1);
  }
  // GROUP BY window(...) makes a column of that name.
  if (same_name(path[0], "window") && clause.block.syntax != nullptr && clause.scope.matches("", path[0]).empty()) {
    const auto& keys = clause.block.syntax->group_by;
    const auto key = std::ranges::find_if(keys, [](const ast::Expression& own) {
      return own.form == ast::Expression::Form::Call && same_name(own.path.back(), "window");
    });
    if (key != keys.end() && (syntax.span.begin < key->span.begin || syntax.span.begin >= key->span.end))
      return with_fields(resolve(*key, clause), 1);
  }
  // The last qualifier that is in reach comes just before the column.
  const auto is_qualifier = [&](const std::string& word) {
    const Scope* level = &clause.scope;
    while (level != nullptr && !level->has_qualifier(word)) level = scope_around(level);
    return level != nullptr;
  };
  std::size_t end = path.size();
  while (end > 1 && !is_qualifier(path[end - 2])) --end;
  const bool is_column_too =
      path.size() > 1 && std::ranges::any_of(clause.scope.matches("", path[0]), &DataType::is_nested, &Attribute::type);
  if (is_column_too && (end == 1 || clause.scope.matches(path[end - 2], path[end - 1]).empty())) end = 1;
  if (end == path.size() || (end == 1 && !is_column_too && !could_be_nested_column(path[0], clause))) return nullptr;
  ast::Expression whole = syntax;
  whole.path.resize(end);
  if (end > 2) whole.path.erase(whole.path.begin(), whole.path.end() - 2);
  return with_fields(name(whole, clause), end);
}

/// Whether a word before a dot is more likely a column than a misspelt alias.
bool Analyzer::could_be_nested_column(const std::string& word, const Clause& clause) const {
  const auto is_alias = [&](const NamedExpr& item) { return same_name(item.as.name, word); };
  for (const Scope* level = &clause.scope; level != nullptr; level = scope_around(level)) {
    if (!level->matches("", word).empty()) return true;
  }
  if (std::ranges::any_of(clause.block.items, is_alias)) return true;
  constexpr std::size_t kShortest = 3;
  return clause.scope.home_for_column("") != nullptr && word.size() >= kShortest &&
         !nearest_name(word, clause.scope.qualifiers(), 2) &&
         std::ranges::none_of(catalog_.tables, [&](const auto& table) { return same_name(table->name, word); });
}

/// `whole.key` or `whole[key]`, which Spark reads alike once it knows the type of the whole.
ExprPtr Analyzer::part_of(Op written, const ExprPtr& whole, const ExprPtr& key, ast::Span span) {
  const auto* name = as_constant<std::string>(key);
  const DataType& type = whole->type;
  const bool has_structs = type.kind == Kind::Array && type.part(0).kind == Kind::Struct;
  if (written == Op::Field || (name != nullptr && (has_structs || type.kind == Kind::Struct))) {
    learn_field(type.kind == Kind::Array ? any_element(whole) : whole, *name);
    if (type.kind != Kind::Map) return typed(Op::Field, {whole, key}, span);
  } else if (key->type.is_string()) {
    learn_type(whole, map_of(kString, kString));
  }
  return typed(Op::Subscript, {whole, key}, span);
}

/// struct(a, b AS c, t.*).
ExprPtr Analyzer::structure(const ast::Expression& call, const Clause& clause) {
  auto [args, labels] = labelled_arguments(nullptr, call, clause);
  const ExprPtr plain = typed(Call{find_function("struct"), "struct"}, std::move(args), call.span);
  std::vector<StructField> fields(plain->type.fields().begin(), plain->type.fields().end());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!labels[i].empty()) fields[i].name = labels[i];
  }
  return make_expr(plain->form, struct_of(std::move(fields)), plain->args);
}

const TableColumn* Analyzer::origin_of_part(const ExprPtr& expr) const {
  const auto within = [&](const ExprPtr& whole, const std::string& part) -> const TableColumn* {
    const TableColumn* outer = origin_of(whole);
    if (outer == nullptr) return nullptr;
    TableColumn inner = *outer;
    inner.parts.push_back(lower(part));
    return &*part_origins_.insert(std::move(inner)).first;
  };
  if (const auto* own = expr->as<LambdaVariable>()) {
    const auto found = variable_origins_.find(own->variable.id);
    return found != variable_origins_.end() ? found->second : nullptr;
  }
  if (!expr->is<Call>() || expr->args.empty() || !expr->args[0]->type.is_nested()) return nullptr;
  const ExprPtr& whole = expr->args[0];
  if (expr->calls(Op::Field))
    return whole->type.kind == Kind::Struct ? within(whole, *as_constant<std::string>(expr->args[1])) : nullptr;
  if (!expr->calls(Op::Subscript) && !expr->calls_named("element_at") && !expr->calls_named("try_element_at"))
    return nullptr;
  if (whole->calls(Op::Field) && whole->args[0]->type.kind == Kind::Array)
    return within(any_element(whole->args[0]), *as_constant<std::string>(whole->args[1]));
  if (whole->calls_named("filter") || whole->calls_named("array_distinct") || whole->calls_named("slice"))
    return origin_of(any_element(whole->args[0]));
  return within(whole, whole->type.fields().back().name);
}

/// Each collection's elements go to the first variable that has their type.
void Analyzer::note_variables(const Attributes& variables, const Exprs& args) {
  std::map<int, const TableColumn*> origins;
  for (const Attribute& variable : variables) origins[variable.id] = nullptr;
  // Where a lambda has a state or a key, that comes before the elements.
  std::size_t next = args[0]->type.kind == Kind::Map || (args.size() > 2 && args[1]->type.kind != Kind::Array) ? 1 : 0;
  for (const ExprPtr& arg : args) {
    if (next < variables.size() && !arg->is<Lambda>() && arg->type.kind == args[0]->type.kind && arg->type.is_nested())
      origins[variables[next++].id] = origin_of(any_element(arg));
  }
  for (const auto& [id, origin] : origins) variable_origins_[id] = origin;
}

void Analyzer::note_elements(const Generate& generate) {
  const Expr& generator = *generate.generator;
  if (!generator.calls_named("explode") && !generator.calls_named("posexplode")) return;
  if (const TableColumn* origin = origin_of(any_element(generator.args[0])))
    result_.origins[generate.elements.back().id] = *origin;
}

bool Analyzer::is_of_open_type(const ExprPtr& expr) {
  const AssumedColumn* assumed = assumption_behind(expr);
  return assumed != nullptr && !assumed->typed_parts.contains(origin_of(expr)->parts);
}

void Analyzer::learn_type(const ExprPtr& maybe_assumed, const DataType& type) {
  AssumedColumn* assumed = assumption_behind(maybe_assumed);
  if (assumed == nullptr || type.is_interval()) return;
  const std::vector<std::string>& path = origin_of(maybe_assumed)->parts;
  const DataType* earlier = part_at(assumed->type, path);
  if (earlier == nullptr || path.size() >= DataType::kMaxNesting) return;
  if (!assumed->typed_parts.insert(path).second && !outranks(type, *earlier)) return;
  std::erase_if(assumed->typed_parts, [&](const std::vector<std::string>& other) {
    return other.size() > path.size() && std::equal(path.begin(), path.end(), other.begin());
  });
  // A function that takes bytes, as md5() does, is mostly given text.
  const DataType learned = type.is_bytes() ? kString : in_zone(type, semantics_.clock.zone);
  has_learned_ |= *earlier != learned;
  assumed->type = with_part_at(assumed->type, path, learned);
}

void Analyzer::learn_field(const ExprPtr& maybe_assumed, const std::string& name) {
  learn_type(maybe_assumed, struct_of({{name, kLong}}));
  AssumedColumn* assumed = assumption_behind(maybe_assumed);
  const DataType* known = assumed != nullptr ? part_at(assumed->type, origin_of(maybe_assumed)->parts) : nullptr;
  if (known == nullptr || known->kind != Kind::Struct || known->position_of(name)) return;
  constexpr std::size_t kMostFields = 500;
  if (known->fields().size() >= kMostFields) return;
  std::vector<StructField> fields(known->fields().begin(), known->fields().end());
  fields.push_back({name, kLong});
  assumed->type = with_part_at(assumed->type, origin_of(maybe_assumed)->parts, struct_of(std::move(fields)));
  has_learned_ = true;
}

}  // namespace joinsim::sql
