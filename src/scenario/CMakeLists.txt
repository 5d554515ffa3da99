joinsim_library(scenario USES conf LINKS nlohmann_json::nlohmann_json Boost::headers)
foreach(table instances processors volumes)
  joinsim_embed(scenario ${PROJECT_SOURCE_DIR}/models/${table}.csv ${table}.inc)
endforeach()
