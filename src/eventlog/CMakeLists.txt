joinsim_library(eventlog
  USES core conf plan sql plan_text scenario
  LINKS nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::CODECS)
