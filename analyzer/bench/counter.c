#include "bench/counter.h"

uint64_t mca_counter_read(const McaCounter *counter) {
  long long cycles = 0;
  counter->read(counter->event_set, &cycles);
  return (uint64_t)cycles;
}

#ifdef MCA_HAVE_PAPI
#include <dlfcn.h>
#include <papi.h>
#include <stdio.h>

#define PAPI_FUNCTION(counter, name) ((__typeof__(&(name)))dlsym((counter)->library, #name))

static bool start(McaCounter *counter) {
  counter->event_set = PAPI_NULL;
  counter->read = PAPI_FUNCTION(counter, PAPI_read);
  return PAPI_FUNCTION(counter, PAPI_library_init)(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
         PAPI_FUNCTION(counter, PAPI_create_eventset)(&counter->event_set) == PAPI_OK &&
         PAPI_FUNCTION(counter, PAPI_add_event)(counter->event_set, PAPI_TOT_CYC) == PAPI_OK &&
         PAPI_FUNCTION(counter, PAPI_start)(counter->event_set) == PAPI_OK;
}

void mca_counter_open(McaCounter *counter) {
  char name[32];
  snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
           PAPI_VERSION_MINOR(PAPI_VERSION));
  *counter = (McaCounter){.library = dlopen(name, RTLD_NOW)};
  if (!counter->library)
    return;
  // Some hypervisors offer a counter that never moves.
  if (start(counter)) {
    uint64_t first = mca_counter_read(counter);
    counter->running = mca_counter_read(counter) > first;
  }
  // It stays loaded: it does not free all that it took, which would then be a leak.
  if (!counter->running)
    PAPI_FUNCTION(counter, PAPI_shutdown)();
}

// PAPI_library_init starts afresh when it finds itself in a new process.
bool mca_counter_reopen(McaCounter *counter) { return !counter->running || start(counter); }

#else

void mca_counter_open(McaCounter *counter) { *counter = (McaCounter){.running = false}; }
bool mca_counter_reopen(McaCounter *counter) { return !counter->running; }

#endif
