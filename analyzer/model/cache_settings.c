// The text of --cache.
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "model/caches.h"
#include "model/parameters.h"

typedef struct Setting {
  const char *name;
  size_t offset;
  bool is_integer;
} Setting;

static const Setting known_settings[] = {
    {"line", offsetof(McaParameters, cache_line), true},
#define MCA_INTEGER(name, fallback) {#name, offsetof(McaParameters, name), true},
#define MCA_REAL(name, fallback) {#name, offsetof(McaParameters, name), false},
#include "model/cache_parameters.def"
#undef MCA_INTEGER
#undef MCA_REAL
};

// Takes a unit such as k, kb or kib off the end of `text`, and returns its bytes.
static double take_unit(char *text) {
  static const char prefixes[] = "kmg";
  char *unit = strpbrk(text, prefixes);
  if (!unit || (unit[1] && strcmp(unit + 1, "b") != 0 && strcmp(unit + 1, "ib") != 0))
    return 1;
  double bytes = ldexp(1, 10 * (int)(strchr(prefixes, *unit) - prefixes + 1));
  *unit = '\0';
  return bytes;
}

static bool assign(McaParameters *parameters, const Setting *setting, const char *text,
                   McaArena *arena, McaError *error) {
  char *digits = mca_strdup(arena, text);
  double unit = setting->is_integer ? take_unit(digits) : 1, value;
  if (!mca_parse_number(digits, &value) || value < 0)
    return mca_fail(error, "%s needs a number that is not negative, not '%s'", setting->name,
                    mca_printable(arena, text));
  value *= unit;
  char *field = (char *)parameters + setting->offset;
  if (!setting->is_integer) {
    memcpy(field, &value, sizeof value);
    return true;
  }
  if (value != floor(value) || value > INT_MAX)
    return mca_fail(error, "%s needs a whole number below 2G, not '%s'", setting->name, text);
  int whole = (int)value;
  memcpy(field, &whole, sizeof whole);
  return true;
}

static bool set(McaCore *core, const char *name, const char *value, McaArena *arena,
                McaError *error) {
  const McaParameter *parameter = mca_parameter_named(name);
  if (parameter)
    core->origin_lines[parameter - mca_parameters] = MCA_GIVEN_ORIGIN;
  for (size_t i = 0; i < MCA_COUNT(known_settings); i++)
    if (strcmp(known_settings[i].name, name) == 0)
      return assign(&core->parameters, &known_settings[i], value, arena, error);
  const char *names = "L1, L2, L3";
  for (size_t i = 0; i < MCA_COUNT(known_settings); i++)
    names = mca_format(arena, "%s, %s", names, known_settings[i].name);
  return mca_fail(error, "unknown cache setting '%.80s'; there are %s", mca_printable(arena, name),
                  names);
}

static bool apply(McaCore *core, char *item, McaArena *arena, McaError *error) {
  char *value = item;
  const char *name = strsep(&value, "=");
  if (!value)
    return mca_fail(error, "the cache setting '%.80s' has no value, as in L2=1M:16",
                    mca_printable(arena, name));
  bool is_level = name[0] == 'l' && name[1] >= '1' && name[1] <= '3' && !name[2];
  if (!is_level)
    return set(core, name, value, arena, error);
  const char *size = strsep(&value, ":");
  return set(core, mca_format(arena, "%s_size", name), size, arena, error) &&
         (!value || set(core, mca_format(arena, "%s_ways", name), value, arena, error));
}

// In lower case, without blanks.
static char *normalized(const char *text, McaArena *arena) {
  char *copy = mca_strdup(arena, text), *end = copy;
  for (; *text; text++)
    if (!isspace((unsigned char)*text))
      *end++ = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
  *end = '\0';
  return copy;
}

const McaCore *mca_core_with_caches(const McaCore *core, const char *settings, McaArena *arena,
                                    McaError *error) {
  if (!settings)
    return core;
  McaCore *changed = mca_copy(arena, core, sizeof *core);
  char *rest = normalized(settings, arena);
  while (rest) {
    char *item = strsep(&rest, ",");
    if (*item && !apply(changed, item, arena, error))
      return NULL;
  }
  if (!mca_caches_check(&changed->parameters, error))
    return NULL;
  if (core->parameters.l1_size && !changed->parameters.l1_size) {
    mca_fail(error, "the size of L1 cannot be 0");
    return NULL;
  }
  return changed;
}
