// The cores that the user and GCC's own options name.
#ifndef MCA_PLUGIN_CORES_H
#define MCA_PLUGIN_CORES_H

#include "gcc.h"

namespace mca {

// Null for a target that has no model.
const McaIsa *target_isa();
// Rewrites a list of cores as records keep it. False for one that is unknown or for another target.
bool resolve_cores(std::string &cores, McaError *error);
// That a relative stood in for `native`, which a record does not keep; else empty.
std::string native_remark();
// What -march, -mcpu or -mtune names; empty if that is no core with a model.
std::string core_of_command_line();
// Likewise for `target("arch=...")`, which is also how GCC tells target_clones apart.
std::string core_of_attribute(tree function);

} // namespace mca

#endif
