// The `mca` command: finds the subcommand, and turns its failure into a message and an exit status.
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"

#define MCA_COMMAND(name) extern const McaCommand mca_command_##name;
#include "commands.def"
#undef MCA_COMMAND

static const McaCommand *const commands[] = {
#define MCA_COMMAND(name) &mca_command_##name,
#include "commands.def"
#undef MCA_COMMAND
    NULL};

static const McaCommand *find_command(const char *name) {
  const McaCommand *const *command = commands;
  while (*command && strcmp((*command)->name, name) != 0)
    command++;
  return *command;
}

static void print_usage(FILE *out) {
  fputs("Usage: mca COMMAND [OPTION...]\n"
        "Tells how many cycles a loop takes on a given processor, and why.\n\n",
        out);
  for (const McaCommand *const *command = commands; *command; command++)
    fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
  fputs("\n'mca COMMAND --help' lists a command's options.\n"
        "Exit status: 0 fine, 1 a regression or a budget exceeded, 2 bad usage or input.\n",
        out);
}

static bool is_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static McaExit run_command(const McaCommand *command, int argc, char **argv, McaArena *arena,
                           McaError *error) {
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
    if (is_help(argv[i])) {
      fputs(command->help, stdout);
      return MCA_EXIT_OK;
    }
  }
  argv[0] = mca_format(arena, "mca %s", command->name);
  return command->run(argc, argv, arena, error);
}

// Scripts call a tool with its version: iaca3.0, llvm-mca-22.
static const char *without_version(const char *name, McaArena *arena) {
  size_t length = strlen(name);
  while (length && strchr("0123456789.-", name[length - 1]))
    length--;
  return mca_strndup(arena, name, length);
}

static McaExit dispatch(int argc, char **argv, McaArena *arena, McaError *error) {
  const McaCommand *command = find_command(without_version(program_invocation_short_name, arena));
  if (command && command->answers_to_link)
    return run_command(command, argc, argv, arena, error);
  if (argc < 2) {
    print_usage(stderr);
    return MCA_EXIT_ERROR;
  }
  if (is_help(argv[1]) || strcmp(argv[1], "help") == 0) {
    command = argc > 2 ? find_command(argv[2]) : NULL;
    if (command)
      fputs(command->help, stdout);
    else
      print_usage(stdout);
    return MCA_EXIT_OK;
  }
  if (strcmp(argv[1], "--version") == 0) {
    puts("mca (gcc-mca) " MCA_VERSION);
    return MCA_EXIT_OK;
  }
  command = find_command(argv[1]);
  if (command)
    return run_command(command, argc - 1, argv + 1, arena, error);
  mca_fail(error, "unknown command '%s'; the commands are", argv[1]);
  for (const McaCommand *const *known = commands; *known; known++)
    mca_fail(error, "%s%s %s", error->message, known == commands ? "" : ",", (*known)->name);
  return MCA_EXIT_ERROR;
}

// A message may hold several lines of another program's output.
static void print_error(char *message, McaArena *arena) {
  fputs("mca: error: ", stderr);
  char *rest = NULL;
  for (char *line = strtok_r(message, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    fprintf(stderr, "%s\n", mca_printable(arena, line));
}

int main(int argc, char **argv) {
  enum { KEPT_BYTES = 16 << 20 };
  // Each function's arena is freed before the next, and the system would have to map it again.
  mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
  mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
  jmp_buf out_of_memory;
  if (setjmp(out_of_memory)) {
    fputs("mca: error: out of memory\n", stderr);
    return MCA_EXIT_ERROR;
  }
  McaArena *arena = mca_arena_new(&out_of_memory);
  McaError error = {""};
  McaExit status = dispatch(argc, argv, arena, &error);
  if (status != MCA_EXIT_ERROR && (fflush(stdout) != 0 || ferror(stdout))) {
    mca_fail(&error, "cannot write to standard output: %s", strerror(errno));
    status = MCA_EXIT_ERROR;
  }
  if (status == MCA_EXIT_ERROR && error.message[0])
    print_error(error.message, arena);
  mca_arena_free(arena);
  return (int)status;
}
