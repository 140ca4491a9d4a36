// Where a load goes whose address comes from data. The ranges for hash tables hold the timings of
// the same loops with random indexes on Zen 3.
// RUN: %gcc %plugin -O2 -march=znver3 -fno-tree-vectorize %every_loop
// RUN: %expect
float small[1 << 12], medium[1 << 22], large[1 << 26];

float in_small_table(const unsigned *index, long n) {
  float sum = 0;
  // loop: cycles == 3 and "waiting" not in notes
  for (long i = 0; i < n; i++)
    sum += small[index[i] & ((1 << 12) - 1)];
  return sum;
}

float in_medium_table(const unsigned *index, long n) {
  float sum = 0;
  // loop: 11 < cycles < 17
  for (long i = 0; i < n; i++)
    sum += medium[index[i] & ((1 << 22) - 1)];
  return sum;
}

float in_large_table(const unsigned *index, long n) {
  float sum = 0;
  // loop: 28 < cycles < 38 and least == 3 and "by how widely the load at line 27" in notes
  for (long i = 0; i < n; i++)
    sum += large[index[i] & ((1 << 26) - 1)];
  return sum;
}

float along_a_ring(const unsigned char *steps, long n) {
  float sum = 0;
  unsigned at = 0;
  // loop: cycles == 3 and "with the data in L1" in notes
  for (long i = 0; i < n; i++)
    sum += large[at = (at + steps[i]) & ((1 << 26) - 1)];
  return sum;
}

void anywhere(const long *table, const int *index, long *out, long n) {
  // loop: cycles < 2 and "with the data in L1, and 35.00 from memory" in notes
  for (long i = 0; i < n; i++)
    out[i] = table[index[i]];
}
