// No interchange or tiling is advised that the addresses forbid, and the rest has its condition.
// RUN: %gcc %plugin -O2 -march=znver3 -fno-tree-vectorize %every_loop
// RUN: %expect
// RUN: %gcc %plugin -O3 -march=znver3 -fno-loop-interchange -fno-loop-unroll-and-jam %every_loop
// RUN: mca analyze -v --function=skewed --function=steps %t.o | not grep "the loops"

double a[2000][2000], b[2000][2000];

void skewed(void) {
  for (int j = 1; j < 1999; j++)
    // loop: "waiting for" in notes and "the loops" not in notes
    for (int i = 1; i < 1999; i++)
      a[i][j] = a[i + 1][j - 1] * 0.5 + 1;
}

void skewed_the_other_way(double (*grid)[400]) {
  for (int j = 1; j < 390; j++)
    // loop: "waiting for" in notes and "the loops" not in notes and "fields" not in notes
    for (int i = 3; i < 20000; i++)
      grid[i][j] = grid[i - 3][j + 2] * 0.5 + 1;
}

void skewed_rows(double **rows) {
  for (int j = 1; j < 1999; j++)
    // loop: "waiting for" in notes and "the loops" not in notes
    for (int i = 1; i < 1999; i++)
      rows[i][j] = rows[i + 1][j - 1] * 0.5 + 1;
}

// Counted downwards, the same pair meets in one direction.
void skewed_backwards(void) {
  for (int j = 1; j < 1999; j++)
    // loop: "interchange the loops, unless results depend on their order" in notes
    for (int i = 1998; i > 0; i--)
      a[i][j] = a[i + 1][j - 1] * 0.5 + 1;
}

void diagonal(void) {
  for (int j = 1; j < 1999; j++)
    // loop: "interchange the loops" in notes
    for (int i = 1; i < 1999; i++)
      a[i][j] = a[i - 1][j - 1] * 0.5 + 1;
}

void two_arrays(void) {
  for (int j = 1; j < 1999; j++)
    // loop: "interchange the loops" in notes
    for (int i = 1; i < 1999; i++)
      a[i][j] = b[i + 1][j - 1] * 0.5 + 1;
}

// Each step needs its neighbour's value from the step before, so tiles of steps are wrong.
void steps(void) {
  for (int step = 0; step < 100; step++)
    for (int i = 0; i < 2000; i++)
      // loop: "waiting for" in notes and "the loops" not in notes
      for (int j = 0; j < 1996; j++)
        a[i][j] = a[i][j + 4] + b[i][j];
}

void independent_steps(void) {
  for (int step = 0; step < 100; step++)
    for (int i = 0; i < 2000; i++)
      // loop: "into tiles, unless results depend on their order" in notes
      for (int j = 0; j < 1996; j++)
        a[i][j] = a[i][j] + b[i][j];
}
