joinsim_library(core LINKS fmt::fmt Threads::Threads)
