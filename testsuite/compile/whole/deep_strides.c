// Addresses follow twelve loops. A step in a deeper one is of unknown size, and not zero.
// RUN: %gcc %plugin -O1 -march=znver3 -c %s -o %t.o 2>&1 | FileCheck %s
double data[1 << 24];
volatile int steps;

#define ONCE(i) for (int i = 0; i < 3; i++, steps++)
#define FOUR(i) ONCE(i##0) ONCE(i##1) ONCE(i##2) ONCE(i##3)

void deep(void) {
  FOUR(i) FOUR(j) FOUR(k) {
#pragma mca loop
    // CHECK: [[#@LINE+1]]:{{.*}} cycles/element{{.*}}; with the data in L1, and {{.*}} from memory
    for (long n = 0; n < 1 << 24; n++)
      data[n] += 1;
  }
}
