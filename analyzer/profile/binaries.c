#include "profile/binaries.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbering.h"

typedef MCA_LIST(GElf_Phdr) Segments;

typedef struct File {
  uint32_t binary;
  Segments code;
} File;

struct McaBinaries {
  McaArena *arena;
  McaProfile *profile;
  McaNumbering *paths;
  MCA_LIST(File) files; // by the number of the path
};

static Segments code_segments(Elf *elf, McaArena *arena) {
  Segments segments = {0};
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
      *MCA_PUSH(arena, &segments) = segment;
  }
  return segments;
}

// FNV-1a. It leaves out the ELF header, which `strip` changes.
static uint64_t checksum_of_code(Elf *elf, const Segments *code) {
  size_t size = 0;
  const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, &size);
  uint64_t sum = 0xcbf29ce484222325U;
  for (size_t i = 0; i < code->count; i++) {
    uint64_t start = code->items[i].p_offset;
    for (uint64_t at = start; at < size && at - start < code->items[i].p_filesz; at++)
      sum = at < sizeof(Elf64_Ehdr) ? sum : (sum ^ bytes[at]) * 0x100000001b3U;
  }
  return sum;
}

const char *mca_build_id_text(McaBytes id, McaArena *arena) {
  char *text = mca_alloc(arena, 2 * id.size + 1, 1);
  for (size_t i = 0; i < id.size; i++)
    sprintf(text + 2 * i, "%02x", id.data[i]);
  return text;
}

// "" unless it is a program or a shared library.
static const char *id_of(Elf *elf, const Segments *code, McaArena *arena) {
  if (!code->count)
    return "";
  const void *id;
  ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
  if (size <= 0)
    return mca_format(arena, "code-%016" PRIx64, checksum_of_code(elf, code));
  return mca_build_id_text((McaBytes){0, id, (size_t)size}, arena);
}

static const char *read_file(const char *path, McaArena *arena, Segments *code) {
  struct stat status;
  if (path[0] != '/' || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return "";
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return "";
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  *code = code_segments(elf, arena);
  const char *id = id_of(elf, code, arena);
  elf_end(elf);
  close(file);
  return id;
}

McaBinaries *mca_binaries_new(McaProfile *profile, McaArena *arena) {
  elf_version(EV_CURRENT);
  McaBinaries *binaries = MCA_NEW(arena, McaBinaries, 1);
  *binaries = (McaBinaries){.arena = arena, .profile = profile, .paths = mca_numbering_new(arena)};
  return binaries;
}

// perf pads a short id with zeros.
static bool is_expected(const char *id, const char *expected) {
  size_t length = strlen(id);
  return !expected ||
         (strncmp(id, expected, length) == 0 && !expected[length + strspn(expected + length, "0")]);
}

static void add_file(McaBinaries *binaries, const char *path, const char *expected_id) {
  McaProfile *profile = binaries->profile;
  File *file = MCA_PUSH(binaries->arena, &binaries->files);
  const char *id = read_file(path, binaries->arena, &file->code);
  if (!is_expected(id, expected_id)) {
    id = "";
    file->code.count = 0;
  }
  // Copies of one build are one binary. Past the limit, the last takes all the rest.
  while (file->binary < profile->binaries.count && file->binary + 1 < MCA_MAX_BINARIES &&
         (!*id || strcmp(profile->binaries.items[file->binary].id, id) != 0))
    file->binary++;
  if (file->binary == profile->binaries.count)
    *MCA_PUSH(binaries->arena, &profile->binaries) =
        (McaProfiledBinary){mca_strdup(binaries->arena, path), id};
}

McaPlace mca_place_in_file(McaBinaries *binaries, const char *path, const char *expected_id,
                           uint64_t offset) {
  if (!*path || strcmp(path, "//anon") == 0) // as perf_event_open calls it
    path = "[generated code]";
  size_t number = mca_number_of(binaries->paths, path);
  if (number == binaries->files.count)
    add_file(binaries, path, expected_id);
  const File *file = &binaries->files.items[number];
  for (size_t i = 0; i < file->code.count; i++) {
    const GElf_Phdr *segment = &file->code.items[i];
    if (offset - segment->p_offset < segment->p_filesz)
      return mca_place(file->binary, offset - segment->p_offset + segment->p_vaddr);
  }
  return mca_place(file->binary, offset);
}

bool mca_profile_find_binary(const McaProfile *profile, const McaInput *input, McaArena *arena,
                             uint32_t *binary, McaError *error) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)input->data, input->size);
  Segments code = code_segments(elf, arena);
  const char *id = id_of(elf, &code, arena);
  elf_end(elf);
  if (!*id)
    return mca_fail(error, "%s: a profile only fits the linked program or library that ran",
                    input->name);
  const char *namesake = NULL;
  for (*binary = 0; *binary < profile->binaries.count; ++*binary) {
    const McaProfiledBinary *ran = &profile->binaries.items[*binary];
    if (strcmp(ran->id, id) == 0)
      return true;
    if (strcmp(basename(ran->path), basename(input->name)) == 0)
      namesake = ran->path;
  }
  if (namesake)
    return mca_fail(error,
                    "%s: the profile is stale: it is of another build of '%s'; profile again",
                    input->name, namesake);
  return mca_fail(error, "%s: this build did not run in the profile, which is of '%s'", input->name,
                  profile->command);
}

bool mca_binary_is_there(const McaProfile *profile, uint32_t binary, McaArena *arena) {
  const McaProfiledBinary *ran = &profile->binaries.items[binary];
  Segments code;
  elf_version(EV_CURRENT);
  return *ran->id && strcmp(read_file(ran->path, arena, &code), ran->id) == 0;
}

McaImage *mca_open_binary(const McaProfile *profile, uint32_t binary, McaArena *arena) {
  McaInput input;
  McaError ignored;
  if (!mca_binary_is_there(profile, binary, arena) ||
      !mca_read_input(profile->binaries.items[binary].path, arena, &input, &ignored))
    return NULL;
  return mca_image_open(&input, arena, &ignored);
}
