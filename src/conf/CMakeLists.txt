joinsim_library(conf USES core)
joinsim_embed(conf ${CMAKE_CURRENT_SOURCE_DIR}/spark_keys.txt spark_keys.inc)
