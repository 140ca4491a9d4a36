// The plugin's own copy of the assembly keeps GCC's directives for unwinding where an asm statement
// has some too.
// RUN: %gcc %plugin -O2 -fasynchronous-unwind-tables -c %s -o %t.o 2>&1 | FileCheck %s
long sum(const long *values, long count) {
  long total = 0;
  __asm__ volatile(".cfi_remember_state; .cfi_restore_state");
#pragma mca loop
  // CHECK: [[#@LINE+1]]:{{[0-9]+}}: note: {{.*}} cycles/element
  for (long i = 0; i < count; i++)
    total += values[i];
  return total;
}
