// Predictions from a run say what they leave out: other threads, and the size of operands.
// RUN: gcc -O2 -g -pthread %s -o %t
// RUN: mca profile --counts-only --arch=ZEN3 -o %t.profile -- %t threaded 2>&1 | FileCheck %s
// RUN: mca analyze %t --profile=%t.profile --arch=SKL | FileCheck %s --check-prefix=LOOP
// RUN: mca profile --counts-only -o %t.profile -- %t 2>&1 | not grep 'starts threads'
// CHECK: the program starts threads: the predictions leave out their waiting for each other
// CHECK-NOT: starts threads
#include <pthread.h>

static volatile unsigned long divisor = 3, sums[2];

static void *work(void *sum) {
  // LOOP: on SKL{{.*}}; assuming small operands in the division at line [[@LINE+2]];{{.*}} of the run
  for (unsigned long i = 0; i < 300000; i++)
    *(volatile unsigned long *)sum += i / divisor;
  return 0;
}

int main(int count, char **arguments) {
  pthread_t thread;
  if (count > 1 && arguments[1])
    pthread_create(&thread, 0, work, (void *)&sums[1]);
  work((void *)&sums[0]);
  return count > 1 ? pthread_join(thread, 0) : 0;
}
