#include "bench/journal.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

struct McaJournal {
  const char *path;
  FILE *file;
  json_t *results;
};

static void close_journal(void *resource) {
  McaJournal *journal = resource;
  if (journal->file)
    fclose(journal->file);
  json_decref(journal->results);
}

// The line starts with a line break, so that what an interrupted run left of its last line stays
// apart from it.
static bool append_line(McaJournal *journal, json_t *line, McaError *error) {
  bool written = !journal->file || (fseek(journal->file, 0, SEEK_END) == 0 &&
                                    (ftell(journal->file) == 0 || fputc('\n', journal->file) > 0) &&
                                    json_dumpf(line, journal->file, JSON_REAL_PRECISION(6)) == 0 &&
                                    fflush(journal->file) == 0);
  json_decref(line);
  return written || mca_fail(error, "cannot write %s: %s", journal->path, strerror(errno));
}

static bool check_subject(const McaJournal *journal, const json_t *header, const char *subject,
                          McaError *error) {
  const char *found = json_string_value(json_object_get(header, "mca_bench_journal"));
  if (!found)
    return mca_fail(error, "%s is not a journal of 'mca bench'", journal->path);
  return strcmp(found, subject) == 0 ||
         mca_fail(error, "%s is the journal of another run: %s", journal->path, found);
}

static bool read_entries(McaJournal *journal, const char *subject, McaArena *arena,
                         McaError *error) {
  McaLineReader reader = {.file = journal->file, .name = journal->path, .arena = arena};
  bool has_header = false;
  for (char *text; (text = mca_read_line(&reader, error));) {
    if (!*text)
      continue;
    json_t *line = json_loads(text, 0, NULL);
    const char *key = json_string_value(json_array_get(line, 0));
    // A line that was cut short is simply measured again.
    if (has_header && key && json_is_object(json_array_get(line, 1)))
      json_object_set(journal->results, key, json_array_get(line, 1));
    has_header = has_header || check_subject(journal, line, subject, error);
    json_decref(line);
    if (!has_header)
      return false;
  }
  return !reader.failed &&
         (has_header ||
          append_line(journal, json_pack("{ss}", "mca_bench_journal", subject), error));
}

McaJournal *mca_journal_open(const char *path, const char *subject, McaArena *arena,
                             McaError *error) {
  McaJournal *journal = MCA_NEW(arena, McaJournal, 1);
  *journal = (McaJournal){.path = path, .results = json_object()};
  mca_arena_defer(arena, close_journal, journal);
  if (!path)
    return journal;
  journal->file = fopen(path, "a+e");
  struct stat status;
  if (!journal->file || fstat(fileno(journal->file), &status) != 0) {
    mca_fail(error, "cannot open %s: %s", path, strerror(errno));
    return NULL;
  }
  if (!S_ISREG(status.st_mode)) {
    mca_fail(error, "the journal %s must be a regular file", path);
    return NULL;
  }
  return read_entries(journal, subject, arena, error) ? journal : NULL;
}

json_t *mca_journal_find(const McaJournal *journal, const char *key) {
  return json_object_get(journal->results, key);
}

bool mca_journal_add(McaJournal *journal, const char *key, json_t *result, McaError *error) {
  json_object_set_new(journal->results, key, result);
  return append_line(journal, json_pack("[sO]", key, result), error);
}

static void release(void *json) { json_decref(json); }

json_t *mca_json_with(McaArena *arena, json_t *json) {
  mca_arena_defer(arena, release, json);
  return json;
}

json_t *mca_skipped_result(const char *reason, bool noisy) {
  return json_pack("{ss so*}", "skipped", reason, "noisy", noisy ? json_true() : NULL);
}
