// RUN: %gcc %plugin -fplugin-arg-mca-verbose -O3 -c %s -o %t.o 2>&1 | FileCheck %s
long find(const int *a, long n, int wanted) {
  long i = 0;
#pragma mca loop
  // CHECK: [[#@LINE+1]]:{{[0-9]+}}: note: GCC left the loop scalar: {{.*(control flow|code motion)}}
  while (i < n && a[i] != wanted)
    i++;
  return i;
}

// After a loop has failed, GCC tries its body as straight code, which must not silence the next.
// RUN: %gcc %plugin -fplugin-arg-mca-verbose -O2 -ftree-vectorize -fvect-cost-model=very-cheap \
// RUN:   -fplugin-arg-mca-function=two -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=TWO
void two(int *a, int *b, long n) {
  // TWO: [[#@LINE+1]]:{{[0-9]+}}: note: GCC left the loop scalar:
  for (long i = 0; i < n; i++)
    a[i] = b[i] > 3 ? b[i] * 5 : a[i] + 1;
  // TWO: [[#@LINE+1]]:{{[0-9]+}}: note: GCC left the loop scalar:
  for (long i = 0; i < n; i++)
    b[i] = a[i] > 7 ? a[i] * 9 : b[i] + 2;
}
