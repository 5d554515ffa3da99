joinsim_library(describe USES core scenario data measure prepare LINKS nlohmann_json::nlohmann_json)
