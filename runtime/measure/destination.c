// SPDX-License-Identifier: MIT
// Where the report goes: to the file that MCA_MEASURE_JSON names, or else to standard error.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "summary.h"

static struct timespec loaded_at;
static char output_pattern[PATH_MAX]; // empty for standard error

void mca_measure_note_destination(void) {
  clock_gettime(CLOCK_REALTIME_COARSE, &loaded_at);
  const char *path = secure_getenv("MCA_MEASURE_JSON");
  char folder[PATH_MAX] = "";
  if (!path || !*path || (*path != '/' && !getcwd(folder, sizeof folder)))
    return;
  size_t length = 0;
  for (const char *at = folder; *at && length + 2 < sizeof output_pattern; at++) {
    if (*at == '%')
      output_pattern[length++] = '%';
    output_pattern[length++] = *at;
  }
  size_t room = sizeof output_pattern - length;
  if ((size_t)snprintf(output_pattern + length, room, "%s%s", length ? "/" : "", path) >= room) {
    fputs("mca: MCA_MEASURE_JSON is too long, so the report goes to standard error\n", stderr);
    output_pattern[0] = '\0';
  }
}

// %p is the process's number, and %% a percent sign. A child that would overwrite its parent's file
// adds its number to the name.
static void expand_path(char *path, size_t size, bool is_forked) {
  size_t length = 0;
  bool has_number = false;
  for (const char *at = output_pattern; *at && length + 32 < size; at++) {
    bool is_number = at[0] == '%' && at[1] == 'p';
    if (is_number)
      length += (size_t)snprintf(path + length, size - length, "%ld", (long)getpid());
    else
      path[length++] = *at;
    has_number |= is_number;
    at += is_number || (at[0] == '%' && at[1] == '%');
  }
  path[length] = '\0';
  if (is_forked && !has_number)
    snprintf(path + length, size - length, ".%ld", (long)getpid());
}

// Where the loops end in a report that another library of this process has written; else 0.
static off_t place_to_continue(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      (status.st_mtim.tv_sec - loaded_at.tv_sec) * 1000000000 + status.st_mtim.tv_nsec <
          loaded_at.tv_nsec)
    return 0;
  FILE *file = fopen(path, "re");
  if (!file)
    return 0;
  char expected[64], found[64];
  size_t length = (size_t)snprintf(expected, sizeof expected, MCA_JSON_START, (long)getpid());
  bool is_ours = fread(found, 1, length, file) == length && memcmp(found, expected, length) == 0;
  fclose(file);
  return is_ours ? status.st_size - (off_t)strlen(MCA_JSON_END) : 0;
}

// This and the next three give an errno value.
static int write_all(int file, const char *text, size_t size) {
  while (size) {
    ssize_t written = write(file, text, size);
    if (written < 0 && errno != EINTR)
      return errno;
    if (written > 0) {
      text += written;
      size -= (size_t)written;
    }
  }
  return 0;
}

// The room is claimed first, so that on a full disk the file stays as it was. Unlike a new file
// that is renamed, this keeps links, and needs no right to write to the folder.
static int replace_from(int file, off_t place, off_t old_size, const char *text, size_t size) {
  off_t new_size = place + (off_t)size;
  // The limit also stops a write within a file that is longer already.
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)new_size > limit.rlim_cur)
    return EFBIG;
  int cause = new_size > old_size ? posix_fallocate(file, old_size, new_size - old_size) : 0;
  if (!cause)
    cause = lseek(file, place, SEEK_SET) < 0 ? errno : write_all(file, text, size);
  return ftruncate(file, cause ? old_size : new_size) != 0 && !cause ? errno : cause;
}

static int store(const char *path, off_t place, const char *text, size_t size) {
  struct stat status = {.st_mode = S_IFREG}, entry;
  bool is_new = lstat(path, &entry) != 0,
       is_stream = !stat(path, &status) && !S_ISREG(status.st_mode);
  // Signals wait until a file is whole. A pipe may block for ever, so there they do not.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, is_stream ? NULL : &all, &before);
  int cause, file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) {
    cause = errno;
  } else {
    cause = is_stream ? write_all(file, text, size)
                      : replace_from(file, place, status.st_size, text, size);
    if (close(file) != 0 && !cause)
      cause = errno;
    if (cause && is_new)
      unlink(path);
  }
  sigprocmask(SIG_SETMASK, &before, NULL);
  return cause;
}

static int write_json_file(const McaMeasuredRun *run, bool is_forked) {
  char path[PATH_MAX + 64], *text = NULL;
  size_t size = 0;
  expand_path(path, sizeof path, is_forked);
  off_t place = place_to_continue(path);
  FILE *memory = open_memstream(&text, &size);
  if (!memory)
    return errno;
  mca_measure_write_json(memory, run, place != 0);
  bool failed = ferror(memory);
  int cause = fclose(memory) != 0 || failed || !text ? ENOMEM : store(path, place, text, size);
  free(text);
  return cause;
}

void mca_measure_deliver(const McaMeasuredRun *run, bool is_forked) {
  // A closed pipe or a limit on file sizes must not kill the program, which has yet to flush its
  // own output.
  sigset_t fatal, before;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &fatal, &before);
  int cause = output_pattern[0] ? write_json_file(run, is_forked) : 0;
  if (cause)
    fprintf(stderr, "mca: cannot write the file that MCA_MEASURE_JSON names: %s\n",
            strerror(cause));
  if (cause || !output_pattern[0]) {
    mca_measure_write_text(stderr, run);
    fflush(stderr);
  }
  while (sigtimedwait(&fatal, NULL, &(struct timespec){0}) > 0)
    continue;
  sigprocmask(SIG_SETMASK, &before, NULL);
}
