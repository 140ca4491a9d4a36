// With profiles the run decides: a cold loop cannot fail, and a fast path that is missed does.
// UNSUPPORTED: sanitize
// DEFINE: %{build} = %gcc %plugin -fplugin-arg-mca-arch=SKL -fplugin-arg-mca-quiet -O2 -fno-tree-vectorize %s -o program
// DEFINE: %{profile} = mca profile --counts-only -o profile -- ./program > /dev/null
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{build} && %{profile} && mca baseline program --profile=profile -o baseline
// RUN: mca check program --profile=profile --baseline=baseline | FileCheck %s --check-prefix=SAME
// SAME-DAG: note: in total on SKL: the whole program takes {{.*}} ({{[-+]}}0%)
// SAME-DAG: passed: 3 fine

// RUN: %{build} -DCOLD=/ && %{profile}
// RUN: not mca check program --baseline=baseline
// RUN: mca check program --profile=profile --baseline=baseline

// One ignored loop does not excuse the others of its function.
// RUN: %{build} -DEXTRA='* 0x5555 / (Word)n' && %{profile}
// RUN: not mca check program --profile=profile --baseline=baseline --ignore=invert:2 | grep 'warning: .*invert:1'

// RUN: %{build} -DGUARD='n %% 8 == 0' && %{profile}
// RUN: mca check program --baseline=baseline
// RUN: not mca check program --profile=profile --baseline=baseline | FileCheck %s
// CHECK-DAG: warning: throughput regression on SKL: the whole program takes
// CHECK-DAG: profiled.c:[[@LINE+34]]:3: warning: throughput regression on SKL: the function takes {{.*}} [invert]
// CHECK-DAG: profiled.c:[[@LINE+33]]:3: note: this loop takes
// RUN: mca check program --profile=profile --baseline=baseline --ignore=invert
// RUN: sed -E 's/^(run SKL) [^ ]+/\1 0.0.1/' baseline > older
// RUN: mca check program --profile=profile --baseline=older | grep 'the runs are not compared'
// RUN: not mca baseline program --profile=profile --accept=invert -o older 2>&1 | grep 'by gcc-mca 0.0.1, and this'
// RUN: mca baseline program --profile=profile --accept=invert -o baseline
// RUN: mca check program --profile=profile --baseline=baseline

// RUN: mca baseline program -o plain
// RUN: not mca check program --profile=profile --baseline=plain 2>&1 | grep 'has no run to compare'
#ifndef GUARD
#define GUARD 1
#endif
#ifndef EXTRA
#define EXTRA
#endif
#ifndef COLD
#define COLD *
#endif
typedef unsigned long __attribute__((may_alias)) Word;

__attribute__((noipa)) void prepare(double *a, double k, long n) {
#pragma mca loop
  for (long i = 0; i < n; i++)
    a[i] = a[i] COLD k;
}

__attribute__((noipa)) void invert(char *bytes, long n) {
  long i = 0, end = GUARD ? n : 0;
#pragma mca loop
  for (; i + 8 <= end; i += 8)
    *(Word *)(bytes + i) = ~*(Word *)(bytes + i) EXTRA;
#pragma mca loop
  for (; i < n; i++)
    bytes[i] ^= ~0;
}

int main(void) {
  static _Alignas(8) char bytes[8200];
  static double weights[3];
  prepare(weights, 3, 3);
  for (int i = 0; i < 400; i++)
    invert(bytes, 8193);
}
