// The parameters of a core as a table, for whoever goes through them by name.
#ifndef MCA_MODEL_PARAMETERS_H
#define MCA_MODEL_PARAMETERS_H

#include "model/core.h"

typedef enum McaParameterKind {
  MCA_PARAMETER_INTEGER,
  MCA_PARAMETER_REAL,
  MCA_PARAMETER_PORTS,
} McaParameterKind;

typedef struct McaParameter {
  const char *name;
  size_t offset; // in McaParameters
  McaParameterKind kind;
  bool of_pipeline; // else of the caches
} McaParameter;

extern const McaParameter mca_parameters[MCA_PARAMETER_COUNT];

// In any letter case; NULL if there is none.
const McaParameter *mca_parameter_named(const char *name);
// A set of ports counts as its bits.
double mca_parameter_number(const McaParameters *values, const McaParameter *parameter);

// The evidence for a value.
typedef enum McaOriginKind {
  MCA_ESTIMATED, // none for this very core
  MCA_FITTED,    // it lowers the error on timed loops, also on those that were held out
  MCA_CITED,     // from a document or a table that the text names
  MCA_MEASURED,  // by a microbenchmark that isolates it
  MCA_ORIGIN_KIND_COUNT,
} McaOriginKind;
// As core files spell them.
extern const char *const mca_origin_words[MCA_ORIGIN_KIND_COUNT];

typedef struct McaOrigin {
  McaOriginKind kind;
  const char *text;
} McaOrigin;

// In McaCore.origin_lines, for a value from the user's cache settings.
enum { MCA_GIVEN_ORIGIN = UINT8_MAX };

McaOrigin mca_parameter_origin(const McaCore *core, const McaParameter *parameter, McaArena *arena);

#endif
