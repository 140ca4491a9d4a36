// RUN: %gcc %plugin -O2 -march=znver3 %every_loop
// RUN: %expect
#include <math.h>

__attribute__((noipa)) static double halve_and_invert(double x) { return 1 / (x * 0.5); }

// A multiplication and a division in the callee, and an addition here.
double chain_through_a_callee(double x, long n) {
  // loop: near(cycles, 3 + 13 + 3) and not lower_bound
  for (long i = 0; i < n; i++)
    x = halve_and_invert(x) + 1;
  return x;
}

__attribute__((noipa)) static double sum(const double *a, int n) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}

// The callee's count is its caller's constant. Each sum of 900 cycles overlaps the next, the more
// so if it is unrolled: Zen 3 takes 8005 cycles for GCC 12's code, and 7181 for GCC 14's.
// call rows: near(cycles_per_call, 7600, 0.1)
void rows(double *out, const double *a) {
  for (int i = 0; i < 10; i++)
    out[i] = sum(a, 300);
}

void library(double *restrict out, const double *in, long n) {
  // loop: 8 < cycles < 40 and calls > 5 and not lower_bound
  for (long i = 0; i < n; i++)
    out[i] = exp(in[i]);
}

// The library is called only to set errno.
void roots(double *restrict out, const double *in, long n) {
  // loop: near(cycles, 8.5) and not lower_bound
  for (long i = 0; i < n; i++)
    out[i] = sqrt(in[i]);
}

void guarded_roots(double *restrict out, const double *in, const double *test, double by, long n) {
  // loop: least < 2.1 and most >= 13 and calls == 0 and not lower_bound
  for (long i = 0; i < n; i++)
    if (test[i] <= 0)
      out[i] = sqrt(in[i] / by);
}

void elsewhere(long i);
void unknown(long n) {
  // loop: lower_bound and "leaves out the call at line 54" in notes
  for (long i = 0; i < n; i++)
    elsewhere(i);
}

__attribute__((noipa)) static long depth(const long *parent, long at) {
  return at ? depth(parent, parent[at]) * 3 + depth(parent, at - 1) : 0;
}

long recursion(const long *parent, long n) {
  long total = 0;
  // loop: lower_bound
  for (long i = 0; i < n; i++)
    total += depth(parent, i);
  return total;
}

// 100 fills of 1600 bytes, whether GCC calls the library or repeats a string instruction.
// call clear: not lower_bound and 5000 < cycles_per_call < 20000
void clear(double (*rows)[201]) {
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 200; j++)
      rows[i % 8][j] = 0;
}

void repeat(char *out, long distance, long n) {
  char last = out[-1];
  if (distance == 1)
    // loop: unit == "element" and 0.02 < calls < 0.1 and not lower_bound
    for (long i = 0; i < n; i++)
      out[i] = last;
  else
    for (long i = 0; i < n; i++)
      out[i] = out[i - distance];
}

__attribute__((noipa)) static long place_of(const int *sorted, long count, int key) {
  long low = 0;
  while (low < count) {
    long middle = (low + count) / 2;
    low = sorted[middle] < key ? middle + 1 : low;
    count = sorted[middle] < key ? count : middle;
  }
  return low;
}

__attribute__((noipa)) static unsigned common_divisor(unsigned one, unsigned other) {
  while (other) {
    unsigned rest = one % other;
    one = other;
    other = rest;
  }
  return one;
}

// Neither callee could go round the 100 times that are assumed of a loop with a counter.
long searches(const int *sorted, long count, unsigned n) {
  long total = 0;
  // loop: 30 < cycles < 400
  for (unsigned i = 0; i < n; i++)
    total += place_of(sorted, count, (int)i);
  // loop: 30 < cycles < 400
  for (unsigned i = 0; i < n; i++)
    total += common_divisor(n, i);
  return total;
}
