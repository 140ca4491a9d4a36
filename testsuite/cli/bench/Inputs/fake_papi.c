// Stands in for PAPI on hosts without counters: its cycles are the time-stamp counter's ticks.
#include <stdlib.h>
#include <x86intrin.h>

static void *volatile never_freed;

int PAPI_library_init(int version) {
  never_freed = malloc(64);
  return version;
}

int PAPI_create_eventset(int *set) { return *set = 0; }
int PAPI_add_event(int set, int event) { return set || !event || getenv("NO_COUNTERS"); }
int PAPI_start(int set) { return set; }
void PAPI_shutdown(void) {}

// Like a real library, it does not keep the vector registers.
int PAPI_read(int set, long long *values) {
  __asm__ volatile("xorps %%xmm0, %%xmm0; xorps %%xmm1, %%xmm1" : : : "xmm0", "xmm1");
  *values = (long long)__rdtsc();
  return set;
}
