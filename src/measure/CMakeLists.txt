joinsim_library(measure USES core scenario data store
                LINKS nlohmann_json::nlohmann_json PkgConfig::CODECS ${MBEDCRYPTO_LIBRARY})
