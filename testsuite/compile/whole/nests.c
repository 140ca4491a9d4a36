// Trip counts, overlap and the level that serves each access.
// RUN: %gcc %plugin -O2 -march=znver3 -fno-tree-vectorize %every_loop
// RUN: %expect

// 200 * 199 / 2 divisions, at 4.5 cycles each.
// call triangle: near(cycles_per_call, 19900 * 4.5)
void triangle(double *restrict out, const double *in) {
  for (int i = 0; i < 200; i++)
    // loop: near(elements_per_run, 100, 0.02)
    for (int j = 0; j < i; j++)
      out[j] = in[i] / (in[j] + out[j]);
}

// Each sum is a chain of 3 cycles an element, and the next one starts before it ends.
void short_sums(double *restrict out, const double (*in)[12]) {
  for (int i = 0; i < 100; i++) {
    double sum = 0;
    // loop: cycles < 2
    for (int j = 0; j < 12; j++)
      sum += in[i][j];
    out[i] = sum;
  }
}

// The size is an argument, and sets the length of a row too.
// call given: near(cycles_per_call, 40 * 40 * 4.5)
void given(double *a, int n) {
#pragma mca loop trips(40)
  for (int i = 0; i < n; i++)
    // loop: elements_per_run == 40 and memory == 0
    for (int j = 0; j < n; j++)
      a[i * n + j] = 3 / a[i * n + j];
}

void unknown_inside(double *a, int n) {
  // loop: "assuming 100 elements of the loop at line 38" in notes and least < 10
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < n; j++)
      a[j] = 3 / a[j];
}

// 9.8 cycles a line: one is read for each array, and the written one goes back.
static double grid[2][2000][4000];
void stencil(void) {
  for (int i = 1; i < 1999; i++)
    // loop: 2.4 < cycles < 3.2 and "waiting for memory (the nest covers 122 MiB)" in notes
    for (int j = 0; j < 4000; j++)
      grid[1][i][j] = grid[0][i - 1][j] + grid[0][i][j] + grid[0][i + 1][j];
}

void columns(double (*a)[3001]) {
  for (int j = 0; j < 3000; j++)
    // loop: cycles > 10 and "interchange the loops" in notes
    for (int i = 0; i < 3000; i++)
      a[i][j] += j;
}

void transpose(float (*restrict to)[512], const float (*from)[512]) {
  for (int i = 0; i < 512; i++)
    // loop: near(cycles, 12, 0.2) and "block the loops" in notes
    for (int j = 0; j < 512; j++)
      to[j][i] = from[i][j];
}

// Tiles still have to bring each line from memory once, which takes longer than the core's cycle.
void large_transpose(double (*restrict to)[2000], const double (*from)[2000]) {
  for (int i = 0; i < 2000; i++)
    // loop: "their order: at best 2." in notes or "their order: at best 3." in notes
    for (int j = 0; j < 2000; j++)
      to[j][i] = from[i][j];
}

struct body {
  float position, velocity, others[14];
};
void move(struct body *bodies) {
  // loop: memory > 5 and "only 8 of each 64 bytes are used" in notes
  for (int i = 0; i < 2000000; i++)
    bodies[i].position += bodies[i].velocity;
}

struct node {
  struct node *next;
};
long chase(const struct node *node) {
  long count = 0;
  // loop: near(cycles, 46, 0.15) and "waiting for L3" in notes
#pragma mca loop data(L3)
  for (; node; node = node->next)
    count++;
  return count;
}
double *address_of_grid(void) { return grid[0][0]; }

// Neighbouring rows share their pages, so that all 1,000 stay in the TLB.
void gather_rows(float (*restrict to)[100][100], const float (*from)[100][100]) {
  for (int z = 0; z < 100; z++)
    for (int y = 0; y < 100; y++)
      // loop: cycles < 4
#pragma GCC unroll 4
      for (int x = 0; x < 100; x++)
        to[z][y][x] = from[y][x][z];
}

// GCC puts this loop's test before the loops inside it. Zen 3 takes 1.54 million cycles.
__attribute__((noipa)) static void factor(int n, double a[160][160]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++)
      a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = __builtin_sqrt(a[i][i]);
  }
}

// call factor_all: near(cycles_per_call, 1.54e6, 0.2)
void factor_all(double a[160][160]) { factor(160, a); }

void down_the_rows(double **rows) {
  for (int j = 0; j < 2000; j++)
    // loop: "steps to another row here" in notes
    for (int i = 0; i < 20000; i++)
      rows[i][j] += 1;
}

// The function's first instruction is not the loop's, and what follows it is.
void unrolled_after_a_move(long *restrict out, const long *in, long k) {
  // loop: 1 < cycles < 4 and "unrolled completely" in notes
  _Pragma("GCC unroll 2") for (int i = 0; i < 2; i++)
    out[2 * i] = (in[2 * i] + k) ^ (in[2 * i + 7] - 77) ^ (in[2 * i + 20] >> 3);
}
