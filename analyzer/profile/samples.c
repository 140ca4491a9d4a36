#include "profile/samples.h"

#include <string.h>

#include "base/numbering.h"

typedef struct Spot {
  uint64_t path, offset, in_kernel;
} Spot;

typedef struct Weight {
  uint64_t samples, nanoseconds;
} Weight;

struct McaSamples {
  McaArena *arena;
  McaNumbering *paths, *spots;
  MCA_LIST(Weight) weights; // by the number of the spot
  uint64_t nanoseconds, nanoseconds_in_faults;
};

McaSamples *mca_samples_new(McaArena *arena) {
  McaSamples *samples = MCA_NEW(arena, McaSamples, 1);
  *samples = (McaSamples){
      .arena = arena, .paths = mca_numbering_new(arena), .spots = mca_numbering_new(arena)};
  return samples;
}

uint64_t mca_path_number(McaSamples *samples, const char *path) {
  return mca_number_of(samples->paths, path);
}

const char *mca_numbered_path(const McaSamples *samples, uint64_t number) {
  return mca_numbered_key(samples->paths, number);
}

void mca_note_sample(McaSamples *samples, const McaMapping *mapping, uint64_t address,
                     McaActivity activity, uint64_t nanoseconds) {
  Spot spot = {mapping->path, address - mapping->start + mapping->offset,
               activity != MCA_IN_PROGRAM};
  size_t number = mca_number_of_bytes(samples->spots, &spot, sizeof spot);
  Weight *weight = number < samples->weights.count ? &samples->weights.items[number]
                                                   : MCA_PUSH(samples->arena, &samples->weights);
  weight->samples++;
  weight->nanoseconds += nanoseconds;
  samples->nanoseconds += nanoseconds;
  samples->nanoseconds_in_faults += activity == MCA_IN_FAULT ? nanoseconds : 0;
}

double mca_share_in_faults(const McaSamples *samples) {
  return samples->nanoseconds
             ? (double)samples->nanoseconds_in_faults / (double)samples->nanoseconds
             : 0;
}

void mca_add_samples(const McaSamples *samples, McaBinaries *binaries, McaProfile *profile,
                     McaArena *arena) {
  profile->has_times = true;
  for (size_t i = 0; i < samples->weights.count; i++) {
    Spot spot;
    memcpy(&spot, mca_numbered_key(samples->spots, i), sizeof spot);
    McaPlace place =
        mca_place_in_file(binaries, mca_numbered_path(samples, spot.path), NULL, spot.offset);
    const Weight *weight = &samples->weights.items[i];
    mca_tally_time(profile, place, spot.in_kernel, weight->samples, weight->nanoseconds, arena);
  }
}
