// A listing has no jump tables, and a note says which loops that may hide.
// RUN: %gcc -O2 -c %s -o %t.o && objdump -dr %t.o | mca analyze - 2>&1 | FileCheck %s
// CHECK: note: the targets of a jump in 'run' are not in the text
// RUN: %gcc -O2 -S %s -o - | mca analyze - 2>&1 | not grep 'not in the text'
int run(const unsigned char *code, long n) {
  int a = 1;
  for (long i = 0; i < n; i++)
    switch (code[i]) {
    case 0:
      a += 3;
      break;
    case 1:
      a *= 7;
      break;
    case 2:
      a ^= 9;
      break;
    case 3:
      a /= 5;
      break;
    case 4:
      a -= 11;
    }
  return a;
}

int tail_call(int (*function)(void)) { return function(); }
