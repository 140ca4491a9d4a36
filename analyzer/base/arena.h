// Memory that is freed all at once.
//
// The analyzer builds graphs whose parts point at each other, uses them for one function or one
// loop, and drops them. So nothing is freed singly and no structure has an owner: a function that
// returns something takes the arena to put it in, and uses a child arena for what it does not
// return. Running out of memory is one jump to the entry point, in place of a check at every call.
#ifndef MCA_BASE_ARENA_H
#define MCA_BASE_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

typedef struct McaArena McaArena;

// Allocation never returns NULL: out of memory, it jumps to `escape`, which the entry point (a
// command, a thread, a public function) has set up. Without one it aborts, which suits tests only.
McaArena *mca_arena_new(jmp_buf *escape);
// An arena for the same thread. It may be freed early, and goes with its parent at the latest.
McaArena *mca_arena_child(McaArena *parent);
// Frees the contents and children, and keeps some memory for the next round.
void mca_arena_reset(McaArena *arena);
void mca_arena_free(McaArena *arena);
// Hands `orphan`, which a finished thread filled, to `parent`.
void mca_arena_adopt(McaArena *parent, McaArena *orphan);
// Runs `cleanup(resource)` when the arena is reset or freed, latest first.
void mca_arena_defer(McaArena *arena, void (*cleanup)(void *), void *resource);

// Zeroed, and aligned for any type.
void *mca_alloc(McaArena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
// The same without zeroing, for large things that are filled in at once.
void *mca_alloc_unset(McaArena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *mca_copy(McaArena *arena, const void *data, size_t size);
char *mca_strdup(McaArena *arena, const char *text);
char *mca_strndup(McaArena *arena, const char *text, size_t length);
char *mca_format(McaArena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *mca_vformat(McaArena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#define MCA_NEW(arena, Type, count) ((Type *)mca_alloc(arena, count, sizeof(Type)))
#define MCA_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// A growing array; all zeros is an empty one. MCA_PUSH appends a zeroed item and gives its address,
// which holds until the next push.
#define MCA_LIST(Type)                                                                             \
  struct {                                                                                         \
    Type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }
// Past the last item. An empty list may have no items to point into.
#define MCA_END(list) ((list)->count ? (list)->items + (list)->count : (list)->items)
#define MCA_PUSH(arena, list)                                                                      \
  ((list)->items = (__typeof__((list)->items))mca_list_reserve(                                    \
       arena, (list)->items, (list)->count, &(list)->capacity,                                     \
       sizeof(__typeof__(*(list)->items))),                                                        \
   &(list)->items[(list)->count++])
void *mca_list_grow(McaArena *arena, const void *items, size_t count, size_t *capacity,
                    size_t size);

// Inline, so that the compiler drops the zeroing of an item that is assigned next.
static inline void *mca_list_reserve(McaArena *arena, void *items, size_t count, size_t *capacity,
                                     size_t size) {
  if (count >= *capacity)
    items = mca_list_grow(arena, items, count, capacity, size);
  memset((char *)items + count * size, 0, size);
  return items;
}

#endif
