joinsim_library(report USES core conf plan sql planner scenario prepare rephrase model sim data describe exec advise calibrate eventlog LINKS nlohmann_json::nlohmann_json)
joinsim_embed(report ${CMAKE_CURRENT_SOURCE_DIR}/page.css page.css.inc)
joinsim_embed(report ${PROJECT_SOURCE_DIR}/docs/glossary.md glossary.inc)
