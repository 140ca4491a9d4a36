// The trip count says where the data lives.
// RUN: %gcc %plugin -O3 -march=skylake -falign-loops=64 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: mca analyze --cache=L2=1M:16 %t.o | FileCheck %s --check-prefix=LARGER
// RUN: mca analyze -v %t.o | FileCheck %s --check-prefix=VERBOSE
// RUN: mca analyze --format=html %t.o | FileCheck %s --check-prefix=PAGE

#define TRIAD(name, count, mark)                                                                   \
  void name(long n, double *restrict a, const double *restrict b, const double *restrict c) {      \
    _Pragma(mark) for (long i = 0; i < count; i++) a[i] = b[i] + __LINE__ * c[i];                       \
  }

// CHECK: note: 0.{{3[89]}} cycles/element on SKL ({{.*}}, 4 elements){{$}}
TRIAD(small, 1024, "mca loop")

// CHECK: on SKL: 0.38 in the core, {{.*}} waiting for L3 (the nest covers 768 KiB)
// LARGER: waiting for L2 (the nest covers 768 KiB)
TRIAD(medium, 32768, "mca loop")

// CHECK: waiting for memory (the nest covers 24 MiB)
TRIAD(large, n, "mca loop trips(1048576)")

// CHECK: note: 0.38 cycles/element on SKL ({{.*}}); with the data in L1, and {{.*}} from memory
TRIAD(unknown, n, "mca loop")

// CHECK: on SKL: 0.38 in the core, {{.*}} waiting for L2; the speed of L2 is an estimate for this core{{$}}
TRIAD(placed, n, "mca loop data(L2)")

// VERBOSE-DAG: load stream, stride 8: 8 bytes/element
// VERBOSE-DAG: store stream, stride 8: 16 bytes/element with write-allocate
// VERBOSE-DAG: 32 bytes/element; cycles per element from L1 {{.*}}, L2 {{.*}}, L3 {{.*}}, memory
// VERBOSE-DAG: of the peak of 16; arithmetic intensity 0.0625 FLOPs/byte
// PAGE: <svg class="roofline"
