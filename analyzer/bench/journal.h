// What a long run has finished so far, kept in a file so that the run can be resumed. Each line is
// JSON: first {"mca_bench_journal": SUBJECT}, then [KEY, RESULT] for each entry.
#ifndef MCA_BENCH_JOURNAL_H
#define MCA_BENCH_JOURNAL_H

#include <jansson.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct McaJournal McaJournal;

// Creates the file if need be; with a NULL `path`, results are kept in memory only. A file of
// another `subject`, which names the processor and the kind of run, is refused and left alone.
McaJournal *mca_journal_open(const char *path, const char *subject, McaArena *arena,
                             McaError *error);
// NULL if there is none. It lasts as long as the journal.
json_t *mca_journal_find(const McaJournal *journal, const char *key);
// Takes over the reference to `result`.
bool mca_journal_add(McaJournal *journal, const char *key, json_t *result, McaError *error);

// Takes over the reference to `json` until `arena` is reset or freed, and returns it.
json_t *mca_json_with(McaArena *arena, json_t *json);
// The result of what got no figure. One that is `noisy` is not for the journal, since another try
// may do better.
json_t *mca_skipped_result(const char *reason, bool noisy);

#endif
