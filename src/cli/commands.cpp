#include "cli/command.h"

namespace joinsim::cli {

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
      run_command(),         //
      explain_command(),     //
      compare_command(),     //
      strategies_command(),  //
      sweep_command(),       //
      tune_command(),        //
      describe_command(),    //
      exec_command(),        //
      inspect_command(),     //
      calibrate_command(),   //
      export_command(),      //
      example_command(),     //
      manual_command(),      //
  };
  return commands;
}

}  // namespace joinsim::cli
