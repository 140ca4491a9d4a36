#include <libmca.h>
#include <locale.h>
#include <stdio.h>

int main(int argc, char **argv) {
  setlocale(LC_ALL, "");
  LibmcaSession *session = libmca_open();
  const LibmcaCore *core = libmca_core(session, "icx", NULL);
  if (argc != 2 || !core)
    return 1;
  const LibmcaLoop *loop = libmca_report_loop(libmca_analyze_file(session, argv[1], core, NULL), 0);
  printf("%s\n%.2f\n", loop->notes[0], loop->cycles_per_element);
  libmca_close(session);
}
