joinsim_library(api USES core conf plan plan_text scenario model sim data store measure describe exec prepare advise calibrate eventlog export report)

# Every scenario is built in, as one {"name", "text"} pair.
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/*.json)
set(examples "")
foreach(scenario ${scenarios})
  get_filename_component(example ${scenario} NAME_WLE)
  joinsim_embed(api ${scenario} example_${example}.inc)
  string(APPEND examples "{\"${example}\",\n#include \"example_${example}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/examples.inc CONTENT "@examples@" @ONLY)
