// Chooses the excerpts that a profile keeps, of the thousands that each process leaves.
//
// Each excerpt takes time to replay, so a few hundred are shared out by the instructions that ran.
// That would leave a loop with 2% of the run too few to show its misses, so each part of the code
// that earns one keeps some more. Those that stay take over the weight of the others.
#ifndef MCA_PROFILE_THINNING_H
#define MCA_PROFILE_THINNING_H

#include "profile/profile.h"

// Also drops the pieces that no excerpt is left to use.
void mca_thin_excerpts(McaProfile *profile, McaArena *arena);

#endif
