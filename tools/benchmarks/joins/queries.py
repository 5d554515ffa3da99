"""The benchmark's queries, as SQL for joinsim and DuckDB and as a lazy frame for Polars."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple


class Query(NamedTuple):
    name: str
    tables: tuple[str, ...]
    sql: str
    frame: Callable[..., Any]  # takes the module polars, and a scan of each table


def join(name: str, left: str, right: str, kind: str, *keys: str) -> Query:
    sql = f"SELECT * FROM {left} {kind.upper()} JOIN {right} USING ({', '.join(keys)})"
    return Query(name, (left, right), sql, lambda pl, a, b: a.join(b, on=keys, how=kind, coalesce=True))


def h2o_join(name: str, right: str, kind: str, key: str, shared: str) -> Query:
    """The right table's other columns that `x` has too are `shared`."""
    renamed = "".join(f"{right}.{column} AS {column}_right, " for column in shared.split())
    sql = f"SELECT x.*, {renamed}v2 FROM x {kind.upper()} JOIN {right} ON x.{key} = {right}.{key}"
    return join(name, "x", right, kind, key)._replace(sql=sql)


JOINS = [
    h2o_join("small-int", "small", "inner", "id1", "id4"),
    h2o_join("medium-outer", "medium", "left", "id2", "id1 id4 id5"),
    h2o_join("medium-string", "medium", "inner", "id5", "id1 id2 id4"),
    h2o_join("big-int", "big", "inner", "id3", "id1 id2 id4 id5 id6"),
    join("sparse", "sparse_facts", "sparse_keys", "inner", "k"),
    join("zipf", "zipf_facts", "keys", "inner", "k"),
    join("many-to-many", "repeated_facts", "repeated_keys", "inner", "k"),
    join("two-columns", "pair_facts", "pair_keys", "inner", "a", "b"),
    join("anti", "facts", "some_keys", "anti", "k"),
    join("full-outer", "facts", "shifted_keys", "full", "k"),
    Query("range", ("points", "intervals"), "SELECT * FROM points JOIN intervals ON t >= lo AND t < hi",
          lambda pl, points, intervals: points.join_where(intervals, pl.col("t") >= pl.col("lo"),
                                                          pl.col("t") < pl.col("hi"))),
]

# These show what to expect of other queries. Only many-groups has since been tuned on.
SET_ASIDE = [
    Query("few-columns", ("orders", "customers"),
          "SELECT order_id, price, country FROM orders JOIN customers USING (customer_id)",
          lambda pl, orders, customers: orders.join(customers, on="customer_id").select("order_id", "price", "country")),
    Query("export", ("orders", "customers"),
          "SELECT o.*, c.name FROM orders o LEFT JOIN customers c ON o.customer_id = c.customer_id "
          "WHERE status IN ('returned', 'cancelled')",
          lambda pl, orders, customers: orders.filter(pl.col("status").is_in(["returned", "cancelled"]))
          .join(customers.select("customer_id", "name"), on="customer_id", how="left")),
    Query("star", ("orders", "customers", "products"),
          "SELECT country, category, sum(price * quantity) AS revenue, avg(discount) AS discount, count(*) AS n "
          "FROM orders JOIN customers USING (customer_id) JOIN products USING (product_id) "
          "WHERE ordered_on >= DATE '2023-01-01' AND segment <> 'staff' GROUP BY country, category",
          lambda pl, orders, customers, products: orders.filter(pl.col("ordered_on") >= date(2023, 1, 1))
          .join(customers.filter(pl.col("segment") != "staff"), on="customer_id").join(products, on="product_id")
          .group_by("country", "category")
          .agg(revenue=(pl.col("price") * pl.col("quantity")).sum(), discount=pl.col("discount").mean(), n=pl.len())),
    Query("many-groups", ("orders", "customers"),
          "SELECT email, spent, latest FROM customers JOIN (SELECT customer_id, sum(price) AS spent, "
          "max(ordered_on) AS latest FROM orders GROUP BY customer_id) totals USING (customer_id)",
          lambda pl, orders, customers: customers.join(
              orders.group_by("customer_id").agg(spent=pl.col("price").sum(), latest=pl.col("ordered_on").max()),
              on="customer_id").select("email", "spent", "latest")),
    Query("long-keys", ("visits", "customers"),
          "SELECT customer_id, seen_at, segment FROM visits JOIN customers USING (email)",
          lambda pl, visits, customers: visits.join(customers, on="email").select("customer_id", "seen_at", "segment")),
    Query("search", ("orders", "products"),
          "SELECT order_id, title, price FROM orders JOIN products USING (product_id) "
          "WHERE note LIKE '%fragile%' AND shipped_at IS NOT NULL ORDER BY price DESC, order_id LIMIT 100",
          lambda pl, orders, products: orders.filter(pl.col("note").str.contains("fragile", literal=True),
                                                     pl.col("shipped_at").is_not_null())
          .join(products, on="product_id").sort("price", "order_id", descending=[True, False]).head(100)
          .select("order_id", "title", "price")),
]

QUERIES = {query.name: query for query in JOINS + SET_ASIDE}
