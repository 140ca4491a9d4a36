// A check of objects judges those that it is given as a check of the linked program does, and does
// not call fine what it cannot see.
// DEFINE: %{compile} = %gcc %plugin -fplugin-arg-mca-arch=SKL -fplugin-arg-mca-quiet -O2 -fPIC -fvisibility=hidden -c
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s caller.c && cp %s named.c
// RUN: %{compile} -DCALLER caller.c && %{compile} -DMARKED named.c && %gcc -shared caller.o named.o -o linked
// RUN: mca baseline caller.o named.o -o of-objects && mca baseline linked -o of-linked
// RUN: mca check caller.o named.o --baseline=of-objects --strict | grep 'passed: 3 fine'
// RUN: mca check linked --baseline=of-linked --strict | grep 'passed: 3 fine'

// Only the linked program has the callee, and only one loop calls it.
// RUN: mca check caller.o named.o --baseline=of-linked | FileCheck %s --check-prefix=CALLEE
// RUN: mca check linked --baseline=of-objects | FileCheck %s --check-prefix=CALLEE
// CALLEE: only one side has the code that it calls{{.*}}[repeat:1]
// CALLEE: passed: 1 unchecked, 2 fine
// RUN: %gcc %plugin -fplugin-arg-mca-arch=SKL -O2 -fPIC -fvisibility=hidden -c -DCALLER caller.c \
// RUN:   -fplugin-arg-mca-baseline=of-linked 2>&1 | not grep -E 'unchecked|warning'

// The file has lost its last mark; and then its function too, or its name.
// RUN: mca check caller.o --baseline=of-objects | grep 'passed: 1 gone'
// RUN: %{compile} named.c && ar rc both.a caller.o named.o && %{compile} %s -o moved.o
// RUN: %{compile} named.c -Dscale=other -o renamed.o
// RUN: for files in 'caller.o named.o' both.a 'caller.o renamed.o' 'caller.o moved.o'; do \
// RUN:   not mca check $files --baseline=of-objects | grep 'and it had a name' || exit 1; \
// RUN: done

// Any number of globs is kept.
// RUN: mca baseline linked $(seq 1500 | sed 's,^,--ignore=f,') --ignore=scale -o many
// RUN: grep -c '^ignore ' many | grep -x 1501
// RUN: mca check linked --baseline=many | grep 'passed: 1 ignored'
long step(long x);

#ifdef CALLER
long repeat(long x, long *a, long n) {
#pragma mca loop
  for (long i = 0; i < n; i++)
    x = step(x);
#pragma mca loop
  for (long i = 0; i < n; i++)
    x ^= a[i];
  return x;
}
#else
long step(long x) { return x * x; }

void scale(float *a, long n) {
#ifdef MARKED
#pragma mca loop name(hot)
#endif
  for (long i = 0; i < n; i++)
    a[i] *= 3;
}
#endif
