#include "describe/disclosure.h"

#include <doctest/doctest.h>

#include "describe/keys.h"
#include "describe/made_tables.h"

namespace joinsim::describe {
namespace {

std::vector<Disclosure> disclosures_of(std::vector<scenario::Table> tables, const std::vector<Choice>& choices = {}) {
  const auto samples = sample_tables(tables);
  find_keys(tables, samples);
  return decide_disclosure(tables, samples, choices);
}

Keep keep_of(const std::string& table, std::size_t rows, const MadeColumn& column) {
  return disclosures_of({made(table, rows, {{"id", counting}, column})})[0].columns[1].keep;
}

using Column = std::pair<std::string, std::vector<std::string>>;

TEST_CASE("personal text is hidden under any name, in any table, however often it repeats") {
  const std::vector<std::vector<std::string>> anywhere{
      {"kai@example.org", "ORDERED", "SHIPPED"},
      {"10.0.0.1", "192.168.4.20"},
      {"2001:db8::1", "fe80::2"},
      {"+1 (202) 555-0101", "555-0102"},
      {"4111 1111 1111 1111"},
      {"3f2b8c1e-9a4d-4e6b-8c2f-7d1a5e9b3c40"},
      {"12 Mill Lane", "4 High Street"},
      {"Maria Quill", "John Vane", "Xiomara Oake"},
      {"https://example.org/u/kai"},
      {"left it with the man next door as nobody was in"},
  };
  const std::vector<std::vector<std::string>> under_plain_names{
      {"Xiomara", "Thaddeus"}, {"kvane", "xoake7"}, {"VANE", "OAKE"}, {"李伟", "王芳"}, {"90210", "10001"}};
  for (const char* table : {"orders", "customers", "stores", "t"}) {
    for (const std::size_t rows : {6, 2000}) {
      const auto check = [&](const char* name, const std::vector<std::string>& texts) {
        CHECK_MESSAGE(keep_of(table, rows, {name, in_turn(texts), kString}) == Keep::Nothing, std::string(table), ' ',
                      std::string(name), ' ', texts[0]);
      };
      for (const auto& texts : anywhere) {
        for (const char* name : {"c2", "status", "name", "source", "city"}) check(name, texts);
      }
      for (const auto& texts : under_plain_names) {
        for (const char* name : {"c2", "barista", "manager", "firstName", "username", "customer_name", "approved_by",
                                 "notes", "account_code", "team_lead"})
          check(name, texts);
      }
    }
  }
}

TEST_CASE("categories are kept, also among people") {
  const std::vector<Column> categories{{"country", {"Chad", "Peru"}},
                                       {"billing_state", {"Ohio", "Utah"}},
                                       {"city", {"Charlotte", "San Jose", "Lyon"}},
                                       {"birth_country", {"Chad", "Peru"}},
                                       {"email_status", {"bounced", "verified"}},
                                       {"email", {"Y", "N"}},
                                       {"brand", {"Acme #1", "Zeta"}},
                                       {"colour", {"teal", "ochre"}},
                                       {"mktsegment", {"MACHINERY", "HOUSEHOLD"}},
                                       {"store_name", {"Uptown", "Harbour"}},
                                       {"shipMode", {"REG AIR", "FOB"}},
                                       {"dt", {"2024-01-30", "2024-01-31"}},
                                       {"c2", {"pending", "shipped", "lost"}},
                                       {"c2", {"US", "DE"}}};
  for (const char* table : {"orders", "customers"}) {
    for (const Column& column : categories)
      CHECK_MESSAGE(keep_of(table, 2000, {column.first, in_turn(column.second), kString}) == Keep::SharedValues,
                    std::string(table), ' ', column.first);
  }
}

TEST_CASE("a name is a label only in a small table of things") {
  const MadeColumn name{"name", in_turn({"Avalon", "Brill", "Corve"}), kString};
  for (const char* table : {"nations", "dim_store", "ship_modes", "user_roles"})
    CHECK(keep_of(table, 3, name) == Keep::AllLabels);
  for (const char* table : {"customers", "pilots", "store_managers", "t"})
    CHECK(keep_of(table, 3, name) == Keep::Nothing);
  CHECK(keep_of("products", 5000, {"name", [](std::int64_t row) { return fmt::format("Kit {}", row); }, kString}) ==
        Keep::Nothing);
}

TEST_CASE("personal figures are coarse, and nested text is hidden") {
  for (const char* name : {"phone", "card_number", "birth_year", "salary", "passport_id", "latitude", "balance", "c2"})
    CHECK_MESSAGE(keep_of("customers", 50, {name, drawn(90)}) == Keep::Coarse, std::string(name));
  for (const char* name : {"address_id", "card_count", "visits", "income_band_key"})
    CHECK_MESSAGE(keep_of("customers", 50, {name, drawn(90)}) == Keep::Figures, std::string(name));
  CHECK(keep_of("orders", 50, {"c2", [](std::int64_t row) { return 2'025'550'100 + row; }}) == Keep::Coarse);
  const Maker none = [](std::int64_t) { return Value(); };
  for (const char* type : {"array<string>", "map<string,int>", "struct<a:struct<phone:bigint>>", "binary"})
    CHECK(keep_of("orders", 5, {"extra", none, *parse_type(type)}) == Keep::Nothing);
  CHECK(keep_of("orders", 5, {"extra", none, *parse_type("array<struct<quantity:int>>")}) == Keep::Figures);
}

TEST_CASE("both ends of a key get one verdict, and the user's word holds for both") {
  const Maker label = in_turn({"Avalon", "Brill", "Corve"});
  const std::vector tables{
      made("regions", 3, {{"name", label, kString}}), made("users", 40, {{"id", uuids(1), kString}}),
      made("orders", 500, {{"region", label, kString}, {"source", drawn_from(uuids(1), 40), kString}})};
  const auto keeps = [&](const std::vector<Choice>& choices) {
    const auto all = disclosures_of(tables, choices);
    return std::vector{all[0].columns[0].keep, all[2].columns[0].keep, all[1].columns[0].keep, all[2].columns[1].keep};
  };
  CHECK(keeps({}) == std::vector{Keep::AllLabels, Keep::AllLabels, Keep::Nothing, Keep::Nothing});
  CHECK(keeps({{"orders", "region", false}, {"users", "id", true}}) ==
        std::vector{Keep::Nothing, Keep::Nothing, Keep::AllLabels, Keep::AllLabels});
  CHECK(disclosures_of(tables)[1].is_about_people);
  CHECK_FALSE(disclosures_of(tables)[0].is_about_people);
}

}  // namespace
}  // namespace joinsim::describe
