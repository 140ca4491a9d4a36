#include "tool_main.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

int main(int argc, char **argv) {
  McaArena *arena = mca_arena_new(NULL);
  McaError error;
  bool done = mca_run_tool(argc, argv, arena, &error);
  if (done && (fflush(stdout) != 0 || ferror(stdout)))
    done = mca_fail(&error, "cannot write to standard output: %s", strerror(errno));
  if (!done)
    fprintf(stderr, "%s\n", mca_printable(arena, error.message));
  mca_arena_free(arena);
  return done ? 0 : 2;
}
