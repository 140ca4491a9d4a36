#include "model/parameters.h"

#include <string.h>
#include <strings.h>

const McaParameter mca_parameters[MCA_PARAMETER_COUNT] = {
#define ROW(name, kind) {#name, offsetof(McaParameters, name), kind, OF_PIPELINE},
#define MCA_INTEGER(name, fallback) ROW(name, MCA_PARAMETER_INTEGER)
#define MCA_REAL(name, fallback) ROW(name, MCA_PARAMETER_REAL)
#define MCA_PORTS(name, fallback) ROW(name, MCA_PARAMETER_PORTS)
#define OF_PIPELINE true
#include "model/parameters.def"
#undef OF_PIPELINE
#define OF_PIPELINE false
#include "model/cache_parameters.def"
};

const McaParameter *mca_parameter_named(const char *name) {
  for (size_t i = 0; i < MCA_PARAMETER_COUNT; i++) {
    if (strcasecmp(mca_parameters[i].name, name) == 0)
      return &mca_parameters[i];
  }
  return NULL;
}

double mca_parameter_number(const McaParameters *values, const McaParameter *parameter) {
  const void *member = (const char *)values + parameter->offset;
  switch (parameter->kind) {
  case MCA_PARAMETER_INTEGER:
    return *(const int *)member;
  case MCA_PARAMETER_REAL:
    return *(const double *)member;
  default:
    return *(const McaPorts *)member;
  }
}

const char *const mca_origin_words[MCA_ORIGIN_KIND_COUNT] = {"estimated", "fitted", "cited",
                                                             "measured"};

// A line is the kind's number as one digit, and then the text.
McaOrigin mca_parameter_origin(const McaCore *core, const McaParameter *parameter,
                               McaArena *arena) {
  unsigned number = core->origin_lines[parameter - mca_parameters];
  if (!number)
    return (McaOrigin){MCA_ESTIMATED, "no origin is stated"};
  if (number == MCA_GIVEN_ORIGIN)
    return (McaOrigin){MCA_MEASURED, "by the user"};
  const char *line = core->origins;
  while (--number)
    line = strchr(line, '\n') + 1;
  return (McaOrigin){(McaOriginKind)(*line - '0'),
                     mca_strndup(arena, line + 1, strcspn(line + 1, "\n"))};
}
