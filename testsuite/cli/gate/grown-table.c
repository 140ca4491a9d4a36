// The same code runs as often, on a table that has grown out of the caches.
// UNSUPPORTED: sanitize
// DEFINE: %{build} = %gcc %plugin -fplugin-arg-mca-arch=SKL -fplugin-arg-mca-quiet -O2 %s -o program
// DEFINE: %{profile} = mca profile --counts-only -o profile -- ./program
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{build} -DBITS=12 && %{profile} && mca baseline program --profile=profile -o baseline
// RUN: %{build} -DBITS=26 && %{profile}
// RUN: not mca check program --profile=profile --baseline=baseline | FileCheck %s
// CHECK: warning: throughput regression on SKL: the function takes {{.*}} [look_up]
static unsigned char table[1 << BITS];

__attribute__((noipa)) void look_up(unsigned char *in, unsigned mask, long n) {
  unsigned at = 1;
#pragma mca loop
  for (long i = 0; i < n; i++)
    at = at * 1664525 + 1013904223 + in[at >> 4 & mask];
  in[0] = at;
}

int main(void) { look_up(table, sizeof table - 1, 1000000); }
