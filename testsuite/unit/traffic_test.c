#include "analysis/memory/conflicts.h"
#include "loops.h"
#include "suites.h"

// a[i] = b[i] + s * c[i], four doubles at a time
static const char triad[] = "c5fd100406c4e2f5b80402c5fd1104074883c0204839c875e7";
// a[i] = b[i - 1] + b[i] + b[i + 1]
static const char stencil[] = "c5fd104406f8c5fd580406c5fd58440608c5fd1104074883c0204839c875e1";
// a[i] = b[i] + b[i + 5000]
static const char two_rows[] = "c5fd100406c5fd588406409c0000c5fd1104074883c0204839c875e4";
// s += *p, with p stepping by 4096 bytes; the same unrolled; and by 4160
static const char column[] = "4803074881c7001000004839cf75f1";
static const char unrolled_column[] = "480307480387001000004881c7002000004839cf75ea";
static const char padded_column[] = "4803074881c7401000004839cf75f1";

// Round numbers, so that the expected cycles can be worked out by hand.
static const char bandwidths[] =
    "l2_bandwidth=32,l2_write_bandwidth=32,l3_bandwidth=16,"
    "l3_write_bandwidth=16,memory_bandwidth=8,memory_write_bandwidth=8";

typedef struct Loop {
  McaArena *arena;
  McaAnalysis analysis;
  McaTraffic traffic;
} Loop;

static Loop loop_on(const char *core_name, const char *hex) {
  Loop loop = {.arena = mca_arena_new(NULL)};
  McaError error;
  const McaCore *core = mca_core_with_caches(core_named(core_name), bandwidths, loop.arena, &error);
  McaListing listing = listing_from_hex(hex, 0, MCA_SHAPE_LOOP, loop.arena);
  ck_assert(
      mca_analyze(&listing, core, (McaAnalysisOptions){0}, loop.arena, &loop.analysis, &error));
  loop.traffic = mca_traffic(&loop.analysis, loop.arena);
  return loop;
}

START_TEST(a_store_allocates_its_line) {
  Loop loop = loop_on("SKL", triad);
  ck_assert_uint_eq(loop.traffic.streams.count, 3);
  ck_assert_double_eq(loop.traffic.bytes_in, 96);
  ck_assert_double_eq(loop.traffic.bytes_out, 32);
  ck_assert_double_eq(loop.traffic.intensity, 8.0 / 128);
  ck_assert_double_eq(loop.traffic.peak_flops_per_cycle, 16);
  mca_arena_free(loop.arena);
}
END_TEST

START_TEST(transfers_add_up_on_intel_and_overlap_on_amd) {
  Loop intel = loop_on("SKL", triad), amd = loop_on("ZEN3", triad);
  const double added[] = {1 + 4, 1 + 4 + 8, 1 + 4 + 8 + 16}, overlapped[] = {3, 6, 12 + 4};
  for (size_t i = 0; i < MCA_COUNT(added); i++) {
    ck_assert_double_eq(intel.traffic.cycles[i + 1], added[i]);
    ck_assert_double_eq(amd.traffic.cycles[i + 1], overlapped[i]);
  }
  ck_assert_double_eq(intel.traffic.cycles[0], intel.analysis.cycles);
  mca_arena_free(intel.arena);
  mca_arena_free(amd.arena);
}
END_TEST

START_TEST(neighbours_share_a_stream_and_split_lines) {
  Loop loop = loop_on("ZEN3", stencil), aligned = loop_on("SKL", triad);
  ck_assert_uint_eq(loop.traffic.streams.count, 2);
  ck_assert_double_eq(loop.traffic.bytes_in, 64);
  const McaStream *loads = loop.traffic.streams.items;
  ck_assert_double_eq(loads->split.count, 1); // two of the three loads, every second time
  ck_assert(!loads->split.avoidable);
  ck_assert_double_eq(loop.traffic.cycles[1], loop.traffic.load_cycles + 32 / 32.0);
  for (size_t i = 0; i < aligned.traffic.streams.count; i++)
    ck_assert_double_eq(aligned.traffic.streams.items[i].split.count, 0);
  mca_arena_free(loop.arena);
  mca_arena_free(aligned.arena);
}
END_TEST

START_TEST(a_trailing_row_hits_in_the_cache_that_holds_the_rows) {
  Loop loop = loop_on("SKL", two_rows);
  const double *cycles = loop.traffic.cycles;
  ck_assert_double_eq(cycles[1] - loop.traffic.load_cycles, (96 + 32) / 32.0);
  ck_assert_double_eq(cycles[2] - cycles[1], (64 + 32) / 16.0);
  mca_arena_free(loop.arena);
}
END_TEST

START_TEST(each_kind_of_walk_has_its_bytes) {
  static const struct {
    const char *hex;
    double in, out;
    bool indirect, run_time;
  } cases[] = {
      {"c5fd2b04074883c0204839c875f2", 0, 32, false, false}, // a non-temporal store
      {"488307014883ef0848ffc975f3", 8, 8, false, false},    // (*p--)++
      {"8b1406031c974883c0044839c875f1", 4, 0, true, false}, // s += a[b[i]]
      {"4803074801d748ffc975f5", 64, 0, false, true},        // s += *p; p += step
      {column, 64, 0, false, false},
      {unrolled_column, 128, 0, false, false},
  };
  for (size_t i = 0; i < MCA_COUNT(cases); i++) {
    Loop loop = loop_on("SKL", cases[i].hex);
    ck_assert_double_eq(loop.traffic.bytes_in, cases[i].in);
    ck_assert_double_eq(loop.traffic.bytes_out, cases[i].out);
    ck_assert(loop.traffic.has_indirect == cases[i].indirect);
    ck_assert(loop.traffic.has_run_time_stride == cases[i].run_time);
    mca_arena_free(loop.arena);
  }
}
END_TEST

START_TEST(a_conflict_needs_more_lines_than_ways) {
  static const char eight_rows[] = "030703870010000003870020000003870030000003870040000003870050000"
                                   "00387006000000387007000004883c7044839cf75cb";
  static const char nine_rows[] = "0307038700100000038700200000038700300000038700400000038700500000"
                                  "0387006000000387007000000387008000004883c7044839cf75c5";
  static const struct {
    const char *core, *hex;
    double iterations;
    bool conflicts;
  } cases[] = {
      {"SKL", column, 8, false},          {"SKL", column, 9, true},
      {"ICL", column, 12, false},         {"SKL", column, 0, true},
      {"SKL", unrolled_column, 4, false}, {"SKL", unrolled_column, 5, true},
      {"SKL", padded_column, 256, false}, {"SKL", padded_column, 0, false},
      {"SKL", eight_rows, 0, false},      {"SKL", nine_rows, 0, true},
      {"ICL", nine_rows, 0, false},       {"SKL", triad, 1e6, false},
  };
  for (size_t i = 0; i < MCA_COUNT(cases); i++) {
    Loop loop = loop_on(cases[i].core, cases[i].hex);
    McaConflictList found = mca_find_conflicts(&loop.traffic, cases[i].iterations, loop.arena);
    ck_assert_msg(found.count == cases[i].conflicts, "case %zu", i);
    if (found.count) {
      ck_assert_uint_eq(found.items->distance, 4096);
      ck_assert_uint_eq(found.items->padding, 64);
      ck_assert_uint_eq(found.items->sets, 1);
      ck_assert_double_gt(found.items->cycles, found.items->padded_cycles);
    }
    mca_arena_free(loop.arena);
  }
}
END_TEST

Suite *traffic_suite(void) {
  return SUITE_OF("traffic", a_store_allocates_its_line,
                  transfers_add_up_on_intel_and_overlap_on_amd,
                  neighbours_share_a_stream_and_split_lines,
                  a_trailing_row_hits_in_the_cache_that_holds_the_rows,
                  each_kind_of_walk_has_its_bytes, a_conflict_needs_more_lines_than_ways);
}
