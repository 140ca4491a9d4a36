// Two files have the same loop from one header, each with a callee of its own. Both are compared.
// DEFINE: %{compile} = %gcc %plugin -fplugin-arg-mca-arch=SKL -fplugin-arg-mca-quiet -O2 -c %s
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{compile} -DSTEP='x + 1' -o one.o && %{compile} -DSTEP='x * x' -o two.o
// RUN: %{compile} -DSTEP='x * x * x * x * x * x * x' -o slower.o
// RUN: mca baseline one.o two.o -o baseline && mca baseline two.o one.o -o - | diff - baseline
// RUN: mca check two.o one.o --baseline=baseline | grep 'passed: 2 fine'
// RUN: not mca check one.o slower.o --baseline=baseline | grep 'failed: 1 slower, 1 fine'
__attribute__((noipa)) static unsigned long step(unsigned long x) { return STEP; }

__attribute__((used)) static unsigned long repeat(unsigned long x, long n) {
#pragma mca loop
  for (long i = 0; i < n; i++)
    x = step(x);
  return x;
}
