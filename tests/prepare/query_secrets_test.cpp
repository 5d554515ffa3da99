#include "prepare/query_secrets.h"

#include <doctest/doctest.h>

#include <vector>

TEST_CASE("SQL is shown without what may be secret") {
  for (const auto& [query, shown] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT user, 'key' FROM a WHERE password = 'x'", "SELECT user, 'key' FROM a WHERE password = 'x'"},
           {"SET spark.sql.shuffle.partitions = 8; SELECT 1", "SET spark.sql.shuffle.partitions = 8; SELECT 1"},
           {"set fs.s3a.secret.key = ab/cd+1; SELECT 1", "set fs.s3a.secret.key =(hidden); SELECT 1"},
           {"UPDATE t SET key = 5", "UPDATE t SET key = 5"},
           {"CREATE TABLE t USING jdbc OPTIONS (url 'jdbc:x:y', 'password' = 'p', fetchsize '9') AS SELECT 1",
            "CREATE TABLE t USING jdbc OPTIONS (url '(hidden)', 'password' = '(hidden)', fetchsize '9') AS SELECT 1"},
           {"SELECT * FROM delta.`s3a://id:p@bucket/orders?sig=1`",
            "SELECT * FROM delta.`s3a://(hidden)@bucket/orders?(hidden)`"},
           {"SELECT aes_encrypt(x, '0000111122223333') FROM a", "SELECT aes_encrypt(x, '(hidden)') FROM a"}}) {
    CHECK(joinsim::prepare::without_secrets(query) == shown);
  }
}
