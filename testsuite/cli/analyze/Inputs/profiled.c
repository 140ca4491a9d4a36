__attribute__((noipa)) unsigned long hash(unsigned long h, long n) {
#pragma mca loop
  for (long i = 0; i < n; i++)
    h = h * 31 + i;
  return h;
}

int main(void) { return hash(1, 100000) == 0; }
