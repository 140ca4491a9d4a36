# Timing on the host. Only the command links it: the plugin and libmca never run generated code.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(FILTER sources EXCLUDE REGEX "/bench/x86/[^/]*$")
endif()
add_library(mca_bench STATIC ${sources})
target_link_libraries(mca_bench PUBLIC mca_analyzer)
target_link_libraries(mca PRIVATE mca_bench)
mca_embed(bench/standalone/standalone.c ${CMAKE_CURRENT_LIST_DIR}/standalone/program.c.in)

# PAPI is loaded on demand, since linking it would slow the start of every other command.
find_path(MCA_PAPI_INCLUDE papi.h)
find_library(MCA_PAPI papi)
if(MCA_PAPI_INCLUDE AND MCA_PAPI)
  target_include_directories(mca_bench SYSTEM PRIVATE ${MCA_PAPI_INCLUDE})
  target_compile_definitions(mca_bench PRIVATE MCA_HAVE_PAPI)
endif()
