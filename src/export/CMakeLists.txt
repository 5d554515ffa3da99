joinsim_library(export USES conf scenario plan sql)
joinsim_embed(export ${CMAKE_CURRENT_SOURCE_DIR}/job.py job.inc)
