// A new pass over an array is one change, however many loops go over that array already.
// DEFINE: %{compile} = %gcc %plugin -fplugin-arg-mca-arch=SKL -fplugin-arg-mca-quiet -O2 -fno-tree-vectorize -c %s
// RUN: %{compile} -o %t-before.o && %{compile} -DAFTER -o %t-after.o
// RUN: not mca check %t-after.o --baseline=%t-before.o --arch=SKL,ZEN3 | FileCheck %s --implicit-check-not=warning
// CHECK: warning: throughput regression on SKL
// CHECK: warning: throughput regression on ZEN3
// CHECK: failed: 2 slower, 2 new, 2 fine
void passes(long *a, long k, long n) {
#pragma mca loop
  for (long i = 0; i < n; i++)
    a[i] += k;
#pragma mca loop
  for (long i = 0; i < n; i++)
    a[i] = a[i] >> 3 ^ k;
#ifdef AFTER
#pragma mca loop
  for (long i = 0; i < n; i++)
    a[i] *= k;
#endif
}
