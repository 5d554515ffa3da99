joinsim_library(store USES core scenario data parquet_module LINKS nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
