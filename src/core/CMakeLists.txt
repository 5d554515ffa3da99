joinsim_library(core LINKS fmt::fmt ${CCTZ_LIBRARY} Threads::Threads)
