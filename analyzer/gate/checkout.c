// File names in the formats that a hosting service reads.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gate/render.h"

// A hosting service knows files by their path from the top of the checkout, where CI runs this.
// CMake gives the compiler absolute paths, and Meson paths from the build folder.
static const char *path_in_checkout(const char *path, const char *top) {
  size_t length = strlen(top);
  if (strncmp(path, top, length) == 0 && path[length] == '/')
    return path + length + 1;
  const char *inner = path;
  while (strncmp(inner, "../", 3) == 0 || strncmp(inner, "./", 2) == 0)
    inner = strchr(inner, '/') + 1;
  return access(inner, F_OK) == 0 ? inner : path;
}

void mca_relate_to_checkout(McaVerdict *verdict, McaArena *arena) {
  char *top = get_current_dir_name();
  for (size_t i = 0; top && i < verdict->comparisons.count; i++) {
    McaLoopReport *loop = &verdict->comparisons.items[i].loop;
    McaRegion *region = mca_copy(arena, loop->region, sizeof(McaRegion));
    loop->region = region;
    for (size_t j = 0; j <= loop->findings.count; j++) {
      McaLocation *location = j ? &loop->findings.items[j - 1].location : &region->location;
      if (location->file)
        location->file = path_in_checkout(location->file, top);
    }
  }
  free(top);
}
