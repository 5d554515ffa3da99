joinsim_library(store USES core scenario data parquet_module LINKS nlohmann_json::nlohmann_json)
target_link_libraries(joinsim_store PUBLIC PkgConfig::CODECS)
target_compile_definitions(joinsim_store PRIVATE JOINSIM_VERSION="${PROJECT_VERSION}")
joinsim_embed(store ${CMAKE_CURRENT_SOURCE_DIR}/live_files.py live_files.py.inc)
