#include "base/growing_text.h"

void mca_append(McaArena *arena, McaText *text, const char *more, size_t length) {
  length = length ? strnlen(more, length) : 0;
  if (!length)
    return;
  while (text->count + length > text->capacity)
    text->items = mca_list_grow(arena, text->items, text->capacity, &text->capacity, 1);
  memcpy(text->items + text->count, more, length);
  text->count += length;
}

char *mca_finish_text(McaArena *arena, McaText *text) {
  *MCA_PUSH(arena, text) = '\0';
  text->count--;
  return text->items;
}
