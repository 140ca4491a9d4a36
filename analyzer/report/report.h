// What there is to say about a set of regions. The plugin and every renderer work from this.
//
// A report is plain data: figures from estimate/, and findings that notes/ has worded, each with a
// rule, a place and the cycles at stake. Renderers only lay that out, so the compiler's diagnostics
// and the text, JSON, SARIF and HTML of `mca analyze` cannot disagree.
//
// Functions are the unit of work. All the loops of one share a survey, and nothing passes from one
// function to the next, so threads can take them in any order and give the same report. What is
// worked out for a function is freed with it, and only what may be shown is copied out.
#ifndef MCA_REPORT_REPORT_H
#define MCA_REPORT_REPORT_H

#include "analysis/analysis.h"
#include "estimate/work.h"
#include "input/options.h"
#include "model/caches.h"

typedef enum McaSeverity { MCA_NOTE, MCA_WARNING, MCA_ERROR } McaSeverity;

// One diagnostic.
typedef struct McaFinding {
  McaSeverity severity;
  const char *rule; // a stable id: figure, limit, regression, budget and so on
  McaLocation location;
  const char *text; // holds the user's names as they are: renderers escape it
  double worth;     // cycles per element at stake, which ranks the notes
  bool verbose_only;
  bool explains_warning;   // a note that belongs to the warning before it, and shows whenever that
                           // does
  bool table_row;          // one of many lines: no source excerpt should follow it
  const McaInsertion *fix; // edits that together follow its advice
  size_t fix_count;
} McaFinding;

typedef MCA_LIST(McaFinding) McaFindingList;

typedef struct McaLoopDetails McaLoopDetails;

// The rest of what our own model says of one iteration.
typedef struct McaBreakdown {
  double bounds[MCA_BOUND_COUNT];
  double worst_cycles; // at the worst placement that the alignment allows
  uint32_t instructions, slots;
  // As in McaTraffic.
  uint32_t streams;
  double bytes_in, bytes_out, intensity;
  double cycles_by_level[MCA_MAX_LEVELS];
  double flops_per_cycle, peak_flops_per_cycle;
} McaBreakdown;

// One region on one core. The figures here are those of its path.
typedef struct McaLoopReport {
  const McaRegion *region;
  const McaCore *core; // NULL only for a region without code whose core is unknown
  bool has_figure, lower_bound;
  uint32_t elements;           // per iteration on this core; 0 if unknown
  double cycles_per_iteration; // these two are NAN if unknown
  double cycles_per_element;
  McaBottleneck bottleneck;
  unsigned flops;
  const char *backend;           // the program that gave the figure; NULL for our own model
  const McaBreakdown *breakdown; // only with a figure from our own model
  // The loop as written, if this region speaks for it. Its other copies are secondary.
  const McaEstimate *whole;
  McaAdvance step; // only with McaReportOptions.steps, and `whole`
  bool is_secondary;
  McaFindingList findings;       // in the order to show them
  const McaLoopDetails *details; // only with McaReportOptions.details, and a figure
} McaLoopReport;

// The figure to lead with: the whole loop's, or else the path's. It is for an element, or for an
// iteration where those are unknown; NAN if there is none.
double mca_headline(const McaLoopReport *loop);
bool mca_is_lower_bound(const McaLoopReport *loop);
// Whether the path's figure is as good as the headline.
bool mca_is_plain(const McaLoopReport *loop);

// One function on one core.
typedef struct McaFunctionReport {
  const McaRegion *region; // one of its own
  const McaCore *core;     // NULL for one that only a profile without counts has
  McaCallEstimate call;
  bool is_profiled;
  double calls, share; // in the profiled run; the first is NAN without counts
} McaFunctionReport;

typedef struct McaHotList McaHotList; // in hot.h

typedef struct McaReport {
  MCA_LIST(McaLoopReport) loops;
  MCA_LIST(McaFunctionReport) functions; // those that are marked, or match the options' `function`
  McaFindingList findings;               // about no loop in particular
  const McaHotList *hot;                 // NULL without a profile
} McaReport;

typedef struct McaReportOptions {
  const char *const *cores; // override those of the regions
  size_t core_count;
  const char *cache_settings; // for mca_core_with_caches
  const char *backend;        // NULL for our own model
  const char *function;       // a glob for more functions to give a figure for; or NULL
  uint64_t trips;             // these two as in McaEstimateOptions
  McaDataLevel data;
  const McaProfiled *profiled; // that the regions were loaded with; or NULL
  bool verbose;

  bool steps;     // for holding the loops against those of another build
  bool no_advice; // saves time where notes are not shown: the gate, or warnings only

  bool details;                 // for the views, the graph and the page
  bool sources;                 // with the details, read each loop's lines from its source file
  unsigned timeline_iterations; // 0 for the default
  McaSyntax syntax;

  unsigned bottlenecks; // if not 0, only loops limited by one of these: 1 << McaBottleneck
  size_t top;           // if not 0, only so many loops, those with the most cycles first

  // Optional. Loops that need not be seen together are handed over some thousands at a time, in
  // order, and are then freed. The report has only those that are left.
  void (*take_part)(void *context, const McaReport *part);
  void *part_context;

  unsigned threads; // 0 or 1: the caller's alone
  // Optional; called on the caller's thread, last with `done` equal to `total`.
  void (*progress)(void *context, size_t done, size_t total);
  void *progress_context;
} McaReportOptions;

// A loop that cannot be analyzed gets a finding that says why. Only a bad option, or a core of
// another ISA, is a failure.
bool mca_report_build(const McaRegionList *regions, const McaReportOptions *options,
                      McaArena *arena, McaReport *report, McaError *error);

#endif
