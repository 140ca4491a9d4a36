// What lies behind libmca.h's handles.
//
// The library is a thin layer over the code that the command runs. That code neither checks for a
// lack of memory nor minds the locale, while a library must not end its caller or depend on its
// settings. So a session owns the arenas and the place that they jump to, and each call switches
// its thread to the C locale and back. The public structures are copies, so that the analyzer's can
// change without breaking a program.
#ifndef MCA_API_SESSION_H
#define MCA_API_SESSION_H

#include <locale.h>

#include "libmca.h"
#include "model/caches.h"

struct LibmcaSession {
  jmp_buf escape;
  locale_t plain, callers;
  McaError error;
  McaArena *arena;
  McaArena *scratch; // for one call
  McaDecoders decoders;
  LibmcaTiles tiles;
  LibmcaPrediction prediction;
};

struct LibmcaCore {
  const McaCore *model;
  const char *requested_name, *cache_settings;
  LibmcaCoreInfo info;
  LibmcaCache caches[MCA_MAX_CACHE_LEVELS];
  size_t cache_count;
};

// Starts each public function that allocates or words something, which then returns through
// mca_leave. Running out of memory makes that function fail. The caller's locale may have a decimal
// comma, or an 'I' whose lower case is not 'i'.
#define MCA_ENTER(session)                                                                         \
  do {                                                                                             \
    (session)->callers = uselocale((session)->plain);                                              \
    if (setjmp((session)->escape)) {                                                               \
      mca_fail(&(session)->error, "out of memory");                                                \
      return mca_leave(session, NULL);                                                             \
    }                                                                                              \
    mca_arena_reset((session)->scratch);                                                           \
  } while (0)

static inline void *mca_leave(LibmcaSession *session, const void *result) {
  uselocale(session->callers);
  return (void *)result;
}

#endif
