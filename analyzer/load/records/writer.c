#include "load/records/writer.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

#include "base/growing_text.h"
#include "base/numbering.h"

// Bytes go into strings, which an assembler reads several times faster than numbers.
typedef struct Directives {
  McaText text;
  bool in_string;
} Directives;

struct McaUnitWriter {
  McaArena *arena;
  McaNumbering *strings;
  Directives body;
};

static void put_text(Directives *out, const char *text, McaArena *arena) {
  mca_append(arena, &out->text, text, SIZE_MAX);
}

static void put_byte(Directives *out, uint8_t byte, McaArena *arena) {
  if (!out->in_string)
    put_text(out, "\t.ascii \"", arena);
  out->in_string = true;
  bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  char octal[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)),
                  (char)('0' + (byte & 7))};
  if (is_plain)
    *MCA_PUSH(arena, &out->text) = (char)byte;
  else
    mca_append(arena, &out->text, octal, sizeof octal);
}

static void end_string(Directives *out, McaArena *arena) {
  put_text(out, out->in_string ? "\"\n" : "", arena);
  out->in_string = false;
}

static void put_number(Directives *out, uint64_t number, McaArena *arena) {
  for (; number >= 0x80; number >>= 7)
    put_byte(out, (uint8_t)(number | 0x80), arena);
  put_byte(out, (uint8_t)number, arena);
}

McaUnitWriter *mca_unit_writer(McaArena *arena) {
  McaUnitWriter *writer = MCA_NEW(arena, McaUnitWriter, 1);
  *writer = (McaUnitWriter){.arena = arena, .strings = mca_numbering_new(arena)};
  return writer;
}

void mca_write_key(McaUnitWriter *writer, McaField field) {
  put_number(&writer->body, field, writer->arena);
}

void mca_write_number(McaUnitWriter *writer, McaField field, uint64_t number) {
  assert(field % MCA_ENCODING_COUNT == MCA_ENCODING_NUMBER);
  if (!number)
    return;
  mca_write_key(writer, field);
  put_number(&writer->body, number, writer->arena);
}

void mca_write_real(McaUnitWriter *writer, McaField field, double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  mca_write_number(writer, field, bits);
}

void mca_write_string(McaUnitWriter *writer, McaField field, const char *text) {
  if (text && *text)
    mca_write_number(writer, field, mca_number_of(writer->strings, text) + 1);
}

void mca_write_expression(McaUnitWriter *writer, McaField field, const char *expression) {
  McaEncoding encoding = field % MCA_ENCODING_COUNT;
  assert(encoding == MCA_ENCODING_DISTANCE || encoding == MCA_ENCODING_ADDRESS);
  mca_write_key(writer, field);
  end_string(&writer->body, writer->arena);
  put_text(&writer->body, encoding == MCA_ENCODING_ADDRESS ? "\t.8byte " : "\t.4byte ",
           writer->arena);
  put_text(&writer->body, expression, writer->arena);
  put_text(&writer->body, "\n", writer->arena);
}

const char *mca_finish_unit(McaUnitWriter *writer, size_t number) {
  McaArena *arena = writer->arena;
  Directives unit = {0};
  put_text(&unit,
           mca_format(arena,
                      "\t.ascii \"" MCA_RECORD_MAGIC "\"\n\t.byte %d\n"
                      "\t.4byte .Lmca_unit%zu_end-.Lmca_unit%zu\n.Lmca_unit%zu:\n",
                      MCA_RECORD_VERSION, number, number, number),
           arena);
  put_number(&unit, mca_numbering_count(writer->strings), arena);
  for (size_t i = 0; i < mca_numbering_count(writer->strings); i++) {
    const char *text = mca_numbered_key(writer->strings, i);
    do
      put_byte(&unit, (uint8_t)*text, arena);
    while (*text++);
  }
  end_string(&unit, arena);
  mca_write_key(writer, MCA_FIELD_END);
  end_string(&writer->body, arena);
  mca_append(arena, &unit.text, writer->body.text.items, writer->body.text.count);
  put_text(&unit, mca_format(arena, ".Lmca_unit%zu_end:\n", number), arena);
  return mca_finish_text(arena, &unit.text);
}
