// GCC inlines these functions into themselves, and each level becomes a loop in the one before.
// Multiplied up, the guessed counts would make millions of cycles.
// RUN: %gcc %plugin -O2 -march=znver3 %every_loop
// RUN: %expect

struct node {
  int count, value;
  struct node **children;
};

long sum_of_tree(const struct node *node) {
  long sum = node->value;
  // loop: lower_bound and 3 < cycles < 300
  for (int i = 0; i < node->count; i++)
    sum += sum_of_tree(node->children[i]);
  return sum;
}

long sum_of_forest(struct node **trees, int n) {
  long sum = 0;
  // loop: lower_bound and 10 < cycles < 1500
  for (int i = 0; i < n; i++)
    sum += sum_of_tree(trees[i]);
  return sum;
}

// A loop of its own inside a recursive function keeps its count.
long count_cells(const long *grid, long n, int depth) {
  long sum = 0;
  // loop: lower_bound and cycles > 500
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 500; j++)
      sum += grid[j] == i && depth ? count_cells(grid + 1, n, depth - 1) : grid[j] / 3;
  return sum;
}

// Without the plugin's facts, the copies are told by how deep they lie.
// RUN: %gcc -O2 -c %s -o %t.plain.o
// RUN: mca analyze --arch=ZEN3 --function=sum_of_forest --function=sum_of_tree %t.plain.o \
// RUN:   | FileCheck %s --implicit-check-not='{{at least [0-9]{5,}[.]}}'
// CHECK: In function 'sum_of_forest'
// CHECK: at least {{[0-9]+}}.{{[0-9]+}} cycles/iteration
