// Says things through GCC, so that carets, colour, JSON, SARIF and -w work as for its own.
#ifndef MCA_PLUGIN_DIAGNOSTICS_H
#define MCA_PLUGIN_DIAGNOSTICS_H

#include "analysis.h"

#include "position.h"

namespace mca {

void note(location_t location, const std::string &text);
void warn(location_t location, const std::string &text);
void fail(location_t location, const std::string &text);
// For loops that go unreported through no fault of the source. That fails the build only where it
// keeps a gate from closing.
void warn_of_loss(const std::string &text);

// For a mark in code that this unit does not use. In a header, that shows with `verbose` only.
void note_unused(const Position &position, const std::string &text);

// Lets later messages stand under "In function".
void keep_for_headings(tree function);
void register_heading_roots(const char *plugin_name);

void show(const Outcome &outcome);
// Where nothing is assembled: says what became of the loops that are gone.
void show_records_without_code();

} // namespace mca

#endif
