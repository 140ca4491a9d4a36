// x86-64 code as an object for IACA and uiCA.
#include <elf.h>
#include <string.h>

#include "isa/platform.h"
#include "isa/x86/x86.h"
#include "peers/export.h"

typedef struct Headers {
  Elf64_Ehdr file;
  Elf64_Shdr none, text, names;
  char name_table[MCA_LINE_BYTES];
} Headers;

static Headers headers_for(size_t code_size) {
  return (Headers){
      .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_REL,
               .e_machine = EM_X86_64,
               .e_version = EV_CURRENT,
               .e_shoff = offsetof(Headers, none),
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = 3,
               .e_shstrndx = 2},
      .text = {.sh_name = 1,
               .sh_type = SHT_PROGBITS,
               .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
               .sh_offset = sizeof(Headers),
               .sh_size = code_size,
               .sh_addralign = MCA_LINE_BYTES},
      .names = {.sh_name = 1 + sizeof ".text",
                .sh_type = SHT_STRTAB,
                .sh_offset = offsetof(Headers, name_table),
                .sh_size = MCA_LINE_BYTES,
                .sh_addralign = 1},
      .name_table = "\0.text\0.shstrtab"};
}

// The start marker stands before the loop's label, so that the loop's own bytes are unchanged.
bool mca_export_object(const McaListing *listing, const McaDecoder *decoder, McaArena *arena,
                       McaBytes *object, McaError *error) {
  const McaMarkerPattern *marker = mca_platform(MCA_ISA_X86)->markers; // IACA's is the first
  enum { NOP = 0x90 };
  if (listing->isa->id != MCA_ISA_X86)
    return mca_fail(error, "IACA's markers are for x86-64, and this code is for %s",
                    listing->isa->name);
  size_t padding = (listing->instructions[0].address - marker->size) % MCA_LINE_BYTES;
  size_t room = padding + 2 * marker->size + listing->count * MCA_MAX_INSTRUCTION_BYTES;
  uint8_t *file = mca_alloc(arena, sizeof(Headers) + room, 1), *text = file + sizeof(Headers);
  memset(text, NOP, padding);
  uint8_t *first = mempcpy(text + padding, marker->start, marker->size), *next = first;
  for (size_t i = 0; i < listing->count; i++) {
    const McaInstruction *instruction = &listing->instructions[i];
    uint64_t top = listing->instructions[0].address, address = top + (uint64_t)(next - first);
    // Whichever way the path went, the next instruction follows it here.
    bool closes_loop = listing->shape == MCA_SHAPE_LOOP && i + 1 == listing->count;
    size_t length = mca_x86_move(decoder, instruction, address,
                                 closes_loop ? top : address + instruction->length, next);
    if (!length)
      return mca_fail(error, "the loop's '%s' cannot reach its start once the path is in one piece",
                      instruction->form);
    next += length;
  }
  next = mempcpy(next, marker->end, marker->size);
  Headers headers = headers_for((size_t)(next - text));
  memcpy(file, &headers, sizeof headers);
  *object = (McaBytes){0, file, (size_t)(next - file)};
  return true;
}
