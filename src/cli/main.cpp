#include "cli/terminal.h"

int main(int argc, char** argv) { return joinsim::cli::run_in_terminal({argv + 1, argv + argc}); }
