#pragma once

#include <vector>

#include "rephrase/rephrase.h"
#include "rephrase/statement.h"

// Each rule adds a draft for every place where it keeps the rows, and none where it is in doubt.
namespace joinsim::rephrase {

struct Draft {
  Offer offer;
  Edits edits;
};
using Drafts = std::vector<Draft>;

///     a JOIN b ON p OR q   ->   a JOIN b ON p  UNION ALL  a JOIN b ON q AND p IS NOT TRUE
void split_or(const Block& block, Drafts& drafts);

///     a JOIN b ON array_contains(xs, x)   ->   (SELECT *, explode(array_distinct(xs)) AS e FROM a) JOIN b ON e = x
void explode_array(const Block& block, Drafts& drafts);

///     SELECT c.label FROM a LEFT JOIN c ON x = code ...   ->   SELECT try_element_at((c as one map), x) FROM a
void map_lookups(const Block& block, Drafts& drafts);

///     a JOIN b USING (k)   ->   a JOIN (b LEFT SEMI JOIN a broadcast of a's keys) USING (k)
void filter_by_keys(const Block& block, Drafts& drafts);

///     SELECT sum(x) FROM a JOIN b USING (k)   ->   SELECT sum(s) FROM (SELECT k, sum(x) AS s FROM a GROUP BY k) JOIN b
void aggregate_first(const Block& block, Drafts& drafts);

///     SELECT DISTINCT a.x FROM a JOIN b   ->   SELECT DISTINCT a.x FROM a LEFT SEMI JOIN b
void semi_join(const Block& block, Drafts& drafts);

///     a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL   ->   a LEFT ANTI JOIN b ON a.k = b.k
void anti_join(const Block& block, Drafts& drafts);

///     ON number = text   ->   ON number = try_cast(text AS bigint)
/// This one does change the rows: it drops those that matched only by rounding.
void mend_key_cast(const Block& block, Drafts& drafts);

///     sum(x) OVER (PARTITION BY k)   ->   JOIN (SELECT k, sum(x) ... GROUP BY k)
void join_window_totals(const Block& block, Drafts& drafts);

///     collect_set(x)   ->   collect_list(DISTINCT x)
void distinct_first(const Block& block, Drafts& drafts);

///     FROM a   ->   FROM (SELECT /*+ REPARTITION(n) */ * FROM a)
void repartition_input(const Block& block, int partitions, Drafts& drafts);

///     INSERT ... SELECT   ->   INSERT ... SELECT /*+ REBALANCE(partition columns) */
void rebalance_write(const Statement& statement, Drafts& drafts);

///     SELECT ... FROM v; SELECT ... FROM v   ->   CACHE TABLE v; SELECT ... FROM v; SELECT ... FROM v
void add_caches(const Statement& statement, Drafts& drafts);

///     CACHE TABLE v AS ...   ->   CREATE OR REPLACE TEMP VIEW v AS ...
void drop_caches(const Statement& statement, Drafts& drafts);

}  // namespace joinsim::rephrase
