// With a profile, an option says what its promise rests on that the run has not shown.
// REQUIRES: counter
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s guesses.c && %gcc -O1 -g guesses.c -o program
// RUN: mca profile --counts-only --arch=ZEN3 -o profile -- ./program
// RUN: %with_plugin mca tune guesses.c --profile=profile -- -O1 | FileCheck %s
// CHECK: loop in 'pick'
// CHECK: time it: this rests on GCC's guess
// CHECK: loop in 'add'
// CHECK-NOT: time it
// CHECK: loop in 'fill'
// CHECK: together
// CHECK: if loops with {{[0-9.]+}}% of the run, which then have no figure, stay as fast
__attribute__((noipa)) void pick(double *restrict out, const double *in, int n) {
  for (int i = 0; i < n; i++)
    if (in[i] > 0.5)
      out[i] = in[i] * 3 + 1;
    else
      out[i + 1000] += 2;
}

__attribute__((noipa)) void add(int *row, int n) {
  for (int i = 0; i < n; i++)
    row[i] += 3;
}

// From -O2 it becomes a string instruction, whose cost is unknown.
__attribute__((noipa)) void fill(long *row) {
  for (int i = 0; i < 500; i++)
    row[i] = 0;
}

int main(void) {
  static double in[1000], out[2000];
  static int words[4000];
  static long row[500];
  for (int i = 0; i < 300; i++) {
    pick(out, in, 1000);
    add(words, 4000);
    fill(row);
  }
}
