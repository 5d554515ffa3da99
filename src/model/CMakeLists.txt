joinsim_library(model USES core LINKS nlohmann_json::nlohmann_json Eigen3::Eigen PkgConfig::CODECS)
joinsim_embed(model ${PROJECT_SOURCE_DIR}/models/default.json default_model.inc)
