#include "base/scratch_folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void remove_folder(void *path) {
  DIR *folder = opendir(path);
  for (struct dirent *entry; folder && (entry = readdir(folder));)
    unlinkat(dirfd(folder), entry->d_name, 0);
  if (folder)
    closedir(folder);
  rmdir(path);
}

const char *mca_scratch_folder(McaArena *arena, McaError *error) {
  // The other program may change its folder, and Valgrind expands a percent sign in a path.
  const char *parent = getenv("TMPDIR");
  if (!parent || parent[0] != '/' || strchr(parent, '%'))
    parent = "/tmp";
  char *folder = mkdtemp(mca_format(arena, "%s/mca-XXXXXX", parent));
  if (folder)
    mca_arena_defer(arena, remove_folder, folder);
  else
    mca_fail(error, "cannot make a folder in '%s': %s", parent, strerror(errno));
  return folder;
}
