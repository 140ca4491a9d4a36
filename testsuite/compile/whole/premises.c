// A figure names what it takes for granted about the core, where that could move it by a quarter.
// Later GCCs avoid gathers when they tune for Skylake.
// RUN: %gcc %plugin -O3 -march=skylake-avx512 -mtune=sapphirerapids -mprefer-vector-width=512 \
// RUN:   %every_loop
// DEFINE: %{figures} = mca analyze %t.o
// DEFINE: %{only} = grep -E 'note: [0-9.]+ cycles/element on|a call of'

// RUN: %{figures} --arch=SKX | %{only} | FileCheck %s --check-prefixes=SKX
// RUN: %{figures} --arch=SPR | %{only} | not grep -E 'operands|microcode|FMA units'
// RUN: %{figures} --arch=ICX | %{only} | not grep -E 'operands|FMA units'
// RUN: %{figures} --arch=SKX --cache=memory_bandwidth=9 | not grep 'speed of'
// RUN: %{figures} --arch=SKX --cache=L2=2M | grep 'speed of memory'
// RUN: %gcc %plugin -O2 -march=znver3 %every_loop
// RUN: %{figures} --arch=ZEN3 | not grep -E 'speed of|C library|microcode'
// RUN: %{figures} --arch=ZEN3 --function=narrow | grep 'assuming small operands'
#include <math.h>

unsigned long wide(const unsigned long *a, const unsigned long *b) {
  unsigned long sum = 0;
  // SKX: :[[@LINE+1]]:{{.*}}; assuming small operands in the division at line [[@LINE+2]]{{$}}
  for (long i = 0; i < 512; i++)
    sum += (a[i] | 1UL << 63) / b[i];
  return sum;
}

unsigned narrow(const unsigned *a, const unsigned *b) {
  unsigned sum = 0;
  // SKX: :[[@LINE+1]]:{{.*}} element){{$}}
  for (long i = 0; i < 512; i++)
    sum += a[i] / b[i];
  return sum;
}

__attribute__((noinline)) static long quotient(long a, long b) { return a / b; }
long in_a_callee(const long *a) {
  long sum = 0;
  // SKX: :[[@LINE+1]]:{{.*}}; assuming small operands in
  for (long i = 0; i < 512; i++)
    sum += quotient(a[i], a[i + 1]);
  return sum;
}

long seldom(const long *a) {
  long sum = 0;
  // SKX-NOT: :[[@LINE+1]]:{{.*}}operands
  for (long i = 0; i < 4; i++) {
    for (long j = 0; j < 1000; j++)
      sum = sum * 3 + a[j];
    sum /= a[i];
  }
  return sum;
}

void gather(float *restrict out, const float *table, const int *indices) {
  // SKX: :[[@LINE+1]]:{{.*}}; assuming no microcode against Gather Data Sampling, which slows the gather
  for (int i = 0; i < 1024; i++)
    out[i] = table[indices[i]];
}

void polynomial(float *a) {
  // SKX: :[[@LINE+1]]:{{.*}}; assuming a model with two 512-bit FMA units
  for (int i = 0; i < 4096; i++) {
    float x = a[i];
    a[i] = ((((((((x + 1) * x + 2) * x + 3) * x + 4) * x + 5) * x + 6) * x + 7) * x + 8) * x;
  }
}

void add(float *restrict a, const float *b) {
  // SKX-NOT: FMA units
  for (int i = 0; i < 2048; i++)
    a[i] += b[i];
}

void exponentials(double *a, long n) {
  // SKX: :[[@LINE+1]]:{{.*}} in calls; the C library is timed as on ZEN3{{$}}
  for (long i = 0; i < n; i++)
    a[i] = exp(a[i]);
}

void clear(char *a) {
  // SKX: :[[@LINE+1]]:{{.*}}; the C library is timed as on ZEN3
  for (long i = 0; i < 16384; i++)
    a[i] = 0;
}

void stream(double *a) {
  // SKX: :[[@LINE+1]]:{{.*}}; the speed of memory is an estimate for this core{{$}}
  for (long i = 0; i < 1 << 26; i++)
    a[i] += 1;
}

// SKX: a call of 'stream' takes {{.*}}; the speed of memory is an estimate for this core
