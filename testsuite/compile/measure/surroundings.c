// The report harms neither the program nor an earlier report, wherever it cannot go.
// DEFINE: %{measure} = %gcc %plugin -fplugin-arg-mca-measure -fplugin-arg-mca-quiet -O2
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{measure} -DNAME=shared -shared -fPIC %S/Inputs/part.c -o libshared.so
// RUN: %{measure} %s ./libshared.so -o program

// RUN: ./program closed-pipe > out && grep -x done out

// A limit on the size of files stands in for a full disk.
// RUN: env MCA_MEASURE_JSON=new.json ./program limit 100 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: test ! -e new.json
// RUN: echo earlier > old.json
// RUN: env MCA_MEASURE_JSON=old.json ./program limit 100 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: echo earlier | cmp - old.json
// RUN: seq 9999 > old.json
// RUN: env MCA_MEASURE_JSON=old.json ./program limit 100 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: seq 9999 | cmp - old.json
// FULL: cannot write the file that MCA_MEASURE_JSON names: File too large
// FULL: 1 call, 2048 elements
// FULL: done

// There is room for the program's loop, but not for the library's.
// RUN: env MCA_MEASURE_JSON=both.json ./program
// RUN: env MCA_MEASURE_JSON=one.json ./program limit $(($(wc -c < both.json) * 4 / 5)) 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FULL
// RUN: python3 -m json.tool one.json | grep '"function"' | count 1

// A longer file is replaced in full, through a link too, and a pipe serves as well.
// RUN: seq 9999 > long.json && ln -s long.json link.json
// RUN: env MCA_MEASURE_JSON=link.json ./program && test -L link.json
// RUN: python3 -m json.tool long.json | grep '"function"' | count 2
// RUN: env MCA_MEASURE_JSON=/dev/stdout ./program | grep '"function"' | count 2

// Ctrl-C arrives when the report is written, and the rest of the longer file is still there.
// RUN: %{measure} %s ./libshared.so -DINTERRUPT -Wl,--wrap=ftruncate -o interrupted
// RUN: seq 9999 > cut.json
// RUN: env MCA_MEASURE_JSON=cut.json not --crash ./interrupted
// RUN: python3 -m json.tool cut.json | grep '"function"' | count 1

// Nor do the program's locale, or control characters in a name, reach the report.
// RUN: localedef -i de_DE -f ISO-8859-1 ./de_DE
// RUN: env LOCPATH=%t LC_ALL=de_DE ./program 2>&1 | FileCheck %s --check-prefix=COMMA
// RUN: env LOCPATH=%t LC_ALL=de_DE MCA_MEASURE_JSON=comma.json ./program
// RUN: python3 -m json.tool comma.json | grep -F '"file": "red\u001b[31m.c"'
// COMMA: red\x1b[31m.c:{{.*}} predicted {{[0-9]+\.[0-9]+}} cycles/element
// COMMA: 0,5
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

void shared(float *to, const float *from, long count);

#ifdef INTERRUPT
int __real_ftruncate(int file, off_t size);
int __wrap_ftruncate(int file, off_t size) {
  signal(SIGINT, SIG_DFL);
  raise(SIGINT);
  return __real_ftruncate(file, size);
}
#endif

#line 1 "red\033[31m.c"
__attribute__((noipa)) float sum(const float *values, long count) {
  float total = 0.5;
#pragma mca loop
  for (long i = 0; i < count; i++)
    total += values[i];
  return total;
}

int main(int argc, char **argv) {
  static float to[2048], from[2048];
  int ends[2];
  setlocale(LC_ALL, "");
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  if (argc == 2 && strcmp(argv[1], "closed-pipe") == 0 && pipe(ends) == 0) {
    close(ends[0]);
    dup2(ends[1], STDERR_FILENO);
  }
  if (argc == 3 && strcmp(argv[1], "limit") == 0)
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){atol(argv[2]), atol(argv[2])});
  shared(to, from, 2048);
  printf("%.1f\ndone\n", sum(to, 2048));
}
