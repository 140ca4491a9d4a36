// SPDX-License-Identifier: MIT
// The core's cycle counter through PAPI, for the thread that loaded the program. Like probes.c,
// this is compiled without vector registers.
#include "state.h"

#ifdef MCA_HAVE_PAPI
#include <cpuid.h>
#include <dlfcn.h>
#include <papi.h>
#include <stdio.h>
#include <sys/auxv.h>

// dlopen is found through this one: to name it would need -ldl on older systems, and make the
// linker warn of a static program.
#pragma weak dlsym

enum { XSAVE_BYTES = 4096, XSAVE_HEADER = 512, X87_TO_AVX512 = 0xe7 };

static struct {
  void *thread; // NULL without a counter
  int event_set;
  int (*read)(int event_set, long long *values);
} counter;

static void *this_thread(void) {
  void *thread;
  __asm__("movq %%fs:0, %0" : "=r"(thread));
  return thread;
}

#define FUNCTION_IN(library, name) ((__typeof__(&(name)))dlsym(library, #name))
#define PAPI_FUNCTION(name) FUNCTION_IN(library, name)

void mca_measure_open_counter(void) {
  unsigned features = 0, unused;
  char name[32];
  snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
           PAPI_VERSION_MINOR(PAPI_VERSION));
  if (!dlsym || !getauxval(AT_BASE) || !__get_cpuid(1, &unused, &unused, &features, &unused) ||
      !(features & bit_OSXSAVE))
    return;
  // A program that has PAPI loaded already keeps it to itself.
  __typeof__(&dlopen) open_library = FUNCTION_IN(RTLD_DEFAULT, dlopen);
  void *library = open_library && !open_library(name, RTLD_NOW | RTLD_NOLOAD)
                      ? open_library(name, RTLD_NOW)
                      : NULL;
  if (!library)
    return;
  long long first = 0, second = 0;
  counter.event_set = PAPI_NULL;
  counter.read = PAPI_FUNCTION(PAPI_read);
  if (PAPI_FUNCTION(PAPI_library_init)(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
      PAPI_FUNCTION(PAPI_create_eventset)(&counter.event_set) == PAPI_OK &&
      PAPI_FUNCTION(PAPI_add_event)(counter.event_set, PAPI_TOT_CYC) == PAPI_OK &&
      PAPI_FUNCTION(PAPI_start)(counter.event_set) == PAPI_OK &&
      counter.read(counter.event_set, &first) == PAPI_OK &&
      counter.read(counter.event_set, &second) == PAPI_OK && second > first) {
    counter.thread = this_thread();
    return;
  }
  // It stays loaded: it does not free all that it took, and the program's leak checker would
  // object.
  PAPI_FUNCTION(PAPI_shutdown)();
}

void mca_measure_forget_counter(void) { counter.thread = NULL; }

static __attribute__((noinline)) uint64_t read_keeping_vectors(void) {
  _Alignas(64) volatile uint64_t saved[XSAVE_BYTES / 8];
  for (unsigned i = 0; i < 8; i++)
    saved[XSAVE_HEADER / 8 + i] = 0;
  long long cycles = 0;
  __asm__ volatile("xsave64 %0\n\temms" : "+m"(saved) : "a"(X87_TO_AVX512), "d"(0));
  counter.read(counter.event_set, &cycles);
  __asm__ volatile("xrstor64 %0" : : "m"(saved), "a"(X87_TO_AVX512), "d"(0));
  return (uint64_t)cycles;
}

uint64_t mca_measure_read_counter(void) {
  return counter.thread && counter.thread == this_thread() ? read_keeping_vectors() : 0;
}

#else

void mca_measure_open_counter(void) {}
void mca_measure_forget_counter(void) {}
uint64_t mca_measure_read_counter(void) { return 0; }

#endif
