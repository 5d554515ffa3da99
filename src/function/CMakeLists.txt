joinsim_library(function USES core
                LINKS Boost::headers nlohmann_json::nlohmann_json PkgConfig::TEXT_TOOLS ${MBEDCRYPTO_LIBRARY})
