// Each of the importers' programs defines this, and tool_main.c does the rest.
#ifndef MCA_IMPORTER_TOOL_MAIN_H
#define MCA_IMPORTER_TOOL_MAIN_H

#include "base/arena.h"
#include "base/error.h"

bool mca_run_tool(int argc, char **argv, McaArena *arena, McaError *error);

#endif
