// Without the plugin, DWARF withholds advice to keep a volatile in a register. Where nothing can
// tell, the advice has its condition.
// RUN: %gcc -O2 -g -c %s -o %t.o
// RUN: mca analyze -v --arch=SKL %t.o | FileCheck %s --implicit-check-not='local variable'
// RUN: %gcc -O2 -c %s -o %t.bare.o
// RUN: mca analyze -v --arch=SKL --function=pointer %t.bare.o | FileCheck %s --check-prefix=BARE
// RUN: %gcc %plugin -fplugin-arg-mca-all -fplugin-arg-mca-quiet -O2 -c %s -o %t.marked.o
// RUN: mca analyze -v --arch=SKL %t.marked.o | FileCheck %s --implicit-check-not=unless \
// RUN:   --check-prefix=PLUGIN

typedef volatile int shared_int;

// BARE: keep this value in a register {{.*}}, unless it is volatile:
void pointer(shared_int *sum, const int *a, long n) {
  for (long i = 0; i < n; i++)
    *sum += a[i];
}

volatile int total;
void global(const int *a, long n) {
  for (long i = 0; i < n; i++)
    total += a[i];
}

int local(const int *a, long n) {
  volatile int sum = 0;
  for (long i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

// CHECK: volatile.c:[[@LINE+5]]:{{.*}} by a local variable or 'restrict', unless it is volatile:
// PLUGIN: keep 'plain' in a register
int plain;
void beside_a_volatile(int *a, long n) {
  for (long i = 0; i < n; i++)
    a[i] = 0, plain += (int)i;
}
