// A loop's budget and threshold hold whatever else is concluded of it.
// UNSUPPORTED: sanitize
// DEFINE: %{build} = %gcc %plugin -fplugin-arg-mca-arch=SKL -fplugin-arg-mca-quiet -w -O2 -fno-tree-vectorize %s -o program
// DEFINE: %{profile} = mca profile --counts-only -o profile -- ./program > /dev/null
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{build} && %{profile} && mca baseline program --profile=profile -o baseline

// The run takes back the verdicts of the code, but not a doubt about a budget.
// RUN: mca check program --profile=profile --baseline=baseline | FileCheck %s --check-prefix=BUDGET --implicit-check-not='has changed'
// BUDGET: note: the budget of 100 may not hold on SKL

// RUN: %{build} -DFAST_PATH=0
// RUN: not mca check program --baseline=baseline | grep 'was a fast path'
// RUN: %{build} -DFAST_PATH=0 -DTOLERANT
// RUN: mca check program --baseline=baseline
#ifndef FAST_PATH
#define FAST_PATH 1
#endif
typedef unsigned long __attribute__((may_alias)) Word;

__attribute__((noipa)) void each(void (*visit)(void), long n) {
#pragma mca loop budget(100)
  for (long i = 0; i < n; i++)
    visit();
}

__attribute__((noipa)) void invert(char *bytes, long n) {
  long i = 0;
#if FAST_PATH
#pragma mca loop
  for (; i + 8 <= n; i += 8)
    *(Word *)(bytes + i) ^= ~0UL;
#endif
#ifdef TOLERANT
#pragma mca loop threshold(1000)
#else
#pragma mca loop
#endif
  for (; i < n; i++)
    bytes[i] ^= ~0;
}

int main(void) {
  static _Alignas(8) char bytes[8200];
  invert(bytes, 8193);
  each(0, 0);
}
