#include "describe/keys.h"

#include <doctest/doctest.h>

#include <set>

#include "core/text.h"
#include "describe/made_tables.h"

namespace joinsim::describe {
namespace {

using KeyTexts = std::set<std::string>;

std::string text_of(const KeyTexts& keys) { return fmt::format("{}", fmt::join(keys, "; ")); }

KeyTexts keys_of(std::vector<scenario::Table>& tables) {
  find_keys(tables, sample_tables(tables));
  KeyTexts keys;
  for (const scenario::Table& table : tables) {
    for (const scenario::Reference& key : table.references)
      keys.insert(
          fmt::format("{}.{} {}.{}", table.name, joined(key.columns, ","), key.table, joined(key.table_columns, ",")));
  }
  return keys;
}

struct Schema {
  std::string name;
  std::vector<scenario::Table> tables;
  KeyTexts keys;
};

std::vector<Schema> schemas() {
  const Maker sparse = [](std::int64_t row) { return row * 1000 + draw(row, 1000); };
  const Maker codes = [](std::int64_t row) { return fmt::format("C{:05}", row); };
  const Maker letters = [](std::int64_t row) { return fmt::format("{:04x}", row * 7919 % 65536); };
  const Maker days = [](std::int64_t row) { return 19'000 + row; };
  return {
      {"names choose among dense ids, and amounts are no keys",
       {made("customers", 500, {{"id", counting}}), made("products", 100, {{"id", counting}}),
        made("stores", 12, {{"id", counting}}),
        made("orders", 3000,
             {{"id", counting},
              {"customer_id", drawn(700), kInt},
              {"storeId", drawn(12), {Kind::Short}},
              {"prod_no", drawn(100)},
              {"quantity", drawn(100, 1)},
              {"month", drawn(12, 1)},
              {"brand_id", drawn(100, 2)},
              {"num_stores", drawn(12, 2)},
              {"customer_count", drawn(500)}})},
       {"orders.customer_id customers.id", "orders.storeId stores.id", "orders.prod_no products.id"}},
      {"prefixes, glued words and abbreviations",
       {made("customer_address", 300, {{"ca_addresskey", counting}, {"ca_floor", drawn(9)}}),
        made("web_page", 20, {{"wp_web_page_sk", counting}}), made("help_page", 40, {{"hp_help_page_sk", counting}}),
        made("dim_department", 9, {{"id", counting}}),
        made("visits", 2000, {{"v_ship_addrkey", drawn(300)}, {"v_web_page_sk", drawn(20)}, {"v_dept_id", drawn(9)}})},
       {"visits.v_ship_addrkey customer_address.ca_addresskey", "visits.v_web_page_sk web_page.wp_web_page_sk",
        "visits.v_dept_id dim_department.id"}},
      {"self references, roles and one-to-one tables",
       {made("employees", 240, {{"id", counting}, {"manager_id", drawn(20)}}),
        made("items", 900, {{"id", counting}, {"manager_id", drawn(20)}, {"parent_id", drawn(30)}}),
        made("badges", 240, {{"employee_id", counting}}), made("item_notes", 900, {{"id", counting}}),
        made("tickets", 900, {{"id", counting}, {"created_by", drawn(240)}, {"employee_id", drawn(240, 1)}})},
       {"employees.manager_id employees.id", "items.parent_id items.id", "badges.employee_id employees.id",
        "item_notes.id items.id", "tickets.created_by employees.id", "tickets.employee_id employees.id"}},
      {"the data alone shows text, sparse numbers and odd ranges",
       {made("a", 400, {{"c1", uuids(1), kString}}), made("b", 400, {{"c1", sparse}}),
        made("c", 433, {{"c1", counting}}), made("d", 100, {{"c1", counting}}),
        made("e", 200, {{"c1", codes, kString}}),
        made("f", 5000,
             {{"c1", drawn_from(uuids(1), 800), kString},
              {"c2", drawn_from(sparse, 400)},
              {"c3", drawn(433)},
              {"c4", drawn(100)},
              {"c5", drawn_from(codes, 200), kString},
              {"c6", drawn_from(uuids(2), 400), kString}})},
       {"f.c1 a.c1", "f.c2 b.c1", "f.c3 c.c1", "f.c5 e.c1"}},
      {"overlapping codes, a second id and a role of another table's are no keys",
       {made("franchises", 300, {{"tag", letters, kString}}),
        made("customers", 60,
             {{"id", counting},
              {"support_rep", drawn(5)},
              {"handle", uuids(1), kString},
              {"old_handle", uuids(1), kString}}),
        made("games", 2000, {{"side", drawn_from(letters, 600), kString}})},
       {}},
      {"a text key may match in part, under the same name",
       {made("planes", 300, {{"tailnum", letters, kString}}),
        made("flights", 2000, {{"tailnum", drawn_from(letters, 360), kString}})},
       {"flights.tailnum planes.tailnum"}},
      {"tables that number their rows alike are not tied",
       {made("cars", 500, {{"id", counting}, {"car_code", codes, kString}}),
        made("bikes", 500, {{"id", counting}, {"bike_code", codes, kString}}),
        made("empty", 0, {{"car_id", counting}})},
       {}},
      {"a date refers to a calendar, and not to another date that happens to be unique",
       {made("calendar", 400, {{"day", days, kDate}}),
        made("members", 400, {{"id", counting}, {"joined", days, kDate}}),
        made("sales", 2000, {{"sold", drawn_from(days, 300), kDate}})},
       {"sales.sold calendar.day", "members.joined calendar.day"}},
  };
}

TEST_CASE("the keys of a schema are found, and no others") {
  for (Schema& schema : schemas()) {
    CAPTURE(schema.name);
    CHECK(text_of(keys_of(schema.tables)) == text_of(schema.keys));
  }
}

TEST_CASE("a composite key points from the returns to the sales, with the columns that they copy") {
  const Maker ticket = [](std::int64_t row) { return row / 4; },
              item = [](std::int64_t row) { return (draw(row / 4, 900) + row % 4) % 900; };
  const auto of_sale = [](const Maker& column) { return [=](std::int64_t row) { return column(row * 7); }; };
  const Maker buyer = [&](std::int64_t row) { return row % 5 == 0 ? drawn(300, 1)(row) : drawn(300)(row * 7); };
  std::vector tables{
      made("sales", 7000, {{"item_id", item}, {"ticket_no", ticket}, {"buyer", drawn(300)}, {"quantity", drawn(5)}}),
      made(
          "returns", 1250,
          {{"item_id", of_sale(item)}, {"ticket_no", of_sale(ticket)}, {"returner", buyer}, {"quantity", drawn(5, 1)}}),
      made("other_sales", 900, {{"item_id", drawn(900)}, {"ticket_no", drawn(1750)}})};
  REQUIRE(text_of(keys_of(tables)) == "returns.item_id,ticket_no sales.item_id,ticket_no");
  const scenario::Reference& key = tables[1].references[0];
  CHECK(key.match == doctest::Approx(0.8));
  REQUIRE(key.copies.size() == 1);
  CHECK(key.copies[0].column + ' ' + key.copies[0].table_column == "returner buyer");
  CHECK(key.copies[0].share == doctest::Approx(0.8).epsilon(0.01));
}

TEST_CASE("a key may have three columns") {
  const Maker store = [](std::int64_t row) { return row % 10; }, shelf = [](std::int64_t row) { return row / 10 % 20; },
              day = [](std::int64_t row) { return row / 200; };
  std::vector tables{made("stock", 6000, {{"store_id", store}, {"shelf_id", shelf}, {"day", day, kDate}}),
                     made("picks", 20'000,
                          {{"shelf_id", drawn_from(shelf, 6000)},
                           {"picked", drawn_from(day, 6000), kDate},
                           {"store_id", drawn_from(store, 6000)}})};
  CHECK(keys_of(tables) == KeyTexts{"picks.store_id,shelf_id,picked stock.store_id,shelf_id,day"});
}

}  // namespace
}  // namespace joinsim::describe
