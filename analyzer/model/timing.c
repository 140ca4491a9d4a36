#include "model/timing.h"

#include <math.h>

double mca_timing_port_cycles(const McaTiming *timing, unsigned roles) {
  double most = 0;
  for (const McaPortUse *use = timing->uses; use < timing->uses + timing->use_count; use++) {
    double confined = 0;
    for (const McaPortUse *other = timing->uses; other < timing->uses + timing->use_count; other++)
      if ((roles >> other->role & 1) && !(other->ports & ~use->ports))
        confined += other->count * (double)other->cycles;
    most = use->ports ? fmax(most, confined / __builtin_popcount(use->ports)) : most;
  }
  return most;
}

double mca_timing_cycles(const McaTiming *timing, int issue_width) {
  return fmax(fmax(timing->min_cycles, (double)timing->slots / issue_width),
              mca_timing_port_cycles(timing, ~0U));
}
