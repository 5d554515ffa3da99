joinsim_library(eventlog
  USES core conf plan scenario
  LINKS nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::CODECS)
