joinsim_library(scenario USES conf LINKS nlohmann_json::nlohmann_json)
