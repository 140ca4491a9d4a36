// Takes marks from one run of the compiler to another: through a precompiled header, and through
// link-time optimization.
#ifndef MCA_PLUGIN_CARRIERS_H
#define MCA_PLUGIN_CARRIERS_H

#include "pragma.h"

namespace mca {

bool is_precompiling();
// These do nothing unless a header is being precompiled.
void stamp_precompiled();
void precompile(const Pragma &pragma);
void precompile(SourceLoop &loop);
void precompile_function(const Position &position);
// Once GCC has read such a header. Warns if it may have had marks, and lacks the stamp.
void restore_precompiled(const char *header);
bool has_precompiled_header();

// Before the functions are written out.
void pack_for_link_time();
// In the link-time compiler, has each function's loops tagged again as it is read.
void register_unpacking(const char *plugin_name);

} // namespace mca

#endif
