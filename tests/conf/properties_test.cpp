#include "conf/properties.h"

#include <doctest/doctest.h>

#include "conf/secrets.h"
#include "core/error.h"
#include "core/text.h"

namespace joinsim {

TEST_CASE("properties files read as in Java") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"\xEF\xBB\xBF# note\r\n\r\n a.b   1g \r\nc=x=y\n! note\nd : 1,\\\n   2\ne a\\:b",
       "3 a.b=1g|4 c=x=y|6 d=1,2|8 e=a:b"},
      {R"(k\u0065y \u0038g)", "1 key=8g"},
      {R"(k caf\u00E9\uD83D\ude00\t\\u0041)", "1 k=café😀\t\\u0041"}};
  for (const auto& one : cases) {
    CHECK(joined(parse_properties(one.first), "|", [](const Property& property) {
            return std::to_string(property.line) + ' ' + property.key + '=' + property.value;
          }) == one.second);
  }
  CHECK_THROWS_AS(parse_properties("--conf spark.executor.memory=1g"), InputError);
  CHECK_THROWS_WITH(parse_properties("a 1\nb C:\\users"), doctest::Contains("line 2: \\u is not followed"));
}

TEST_CASE("only flags, amounts and plain words under Spark's own keys are taken to be no secret") {
  struct Case {
    const char *key, *value;
    bool may_be_secret;
  };
  for (const Case& one :
       std::initializer_list<Case>{{"spark.executor.memory", "8g", false},
                                   {"spark.master", "spark://master:7077", false},
                                   {"spark.authenticate", "true", false},
                                   {"spark.serializer", "org.apache.spark.serializer.KryoSerializer", false},
                                   {"spark.executor.extraJavaOptions", "-XX:+UseG1GC", false},
                                   {"spark.hadoop.fs.s3a.connection.maximum", "200", false},
                                   {"spark.master", "k8s://https://ann:x@api", true},
                                   {"spark.authenticate.secret", "word", true},
                                   {"spark.hadoop.fs.s3a.access.key", "1234", true},
                                   {"spark.executorEnv.DB", "1234", true},
                                   {"spark.executor.extraJavaOptions", "-Ddb=word", true},
                                   {"spark.sql.catalog.pg.url", "jdbc:postgresql://h/db", true},
                                   {"spark.driver.host", "laptop", true},
                                   {"spark.jars", "/home/ann/a.jar", true},
                                   {"spark.shop.db", "word", true}}) {
    CAPTURE(one.key);
    CHECK(may_be_secret(one.key, one.value) == one.may_be_secret);
  }
}

}  // namespace joinsim
