// Sessions, cores and predictions.
#include "api/session.h"

#include <stdlib.h>

#include "analysis/analysis.h"
#include "analysis/memory/tiles.h"

const char *libmca_version(void) { return MCA_VERSION; }

static bool make_arenas(LibmcaSession *session) {
  if (setjmp(session->escape))
    return false;
  session->decoders.arena = session->arena = mca_arena_new(&session->escape);
  session->scratch = mca_arena_child(session->arena);
  return true;
}

LibmcaSession *libmca_open(void) {
  LibmcaSession *session = calloc(1, sizeof *session);
  if (session && (session->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0)) &&
      make_arenas(session))
    return session;
  libmca_close(session);
  return NULL;
}

void libmca_close(LibmcaSession *session) {
  if (session && session->arena)
    mca_arena_free(session->arena);
  if (session && session->plain)
    freelocale(session->plain);
  free(session);
}

const char *libmca_error(const LibmcaSession *session) { return session->error.message; }

const char *libmca_core_name(size_t index) {
  return index < mca_builtin_core_count() ? mca_builtin_core(index)->name : NULL;
}

static const LibmcaCore *find_core(const char *name, const char *settings, McaArena *arena,
                                   McaError *error) {
  const char *remark;
  const McaCore *model = mca_core_resolve_geometry(name ? name : "", arena, &remark, error);
  if (!model || !(model = mca_core_with_caches(model, settings, arena, error)))
    return NULL;
  LibmcaCore *core = MCA_NEW(arena, LibmcaCore, 1);
  core->model = model;
  core->requested_name = mca_strdup(arena, name);
  core->cache_settings = settings ? mca_strdup(arena, settings) : NULL;
  core->info = (LibmcaCoreInfo){
      .name = model->name,
      .description = model->description,
      .isa = mca_isa(model->isa)->name,
      .validation = model->validation,
      .remark = remark,
      .has_timings = model->timings != NULL,
      .vector_bits = model->parameters.vector_bits,
      .vector_registers = model->parameters.vector_registers,
      .peak_float_flops = mca_peak_flops_per_cycle(&model->parameters, 32),
      .peak_double_flops = mca_peak_flops_per_cycle(&model->parameters, 64),
  };
  McaCaches caches = mca_caches(&model->parameters);
  for (const McaCacheLevel *cache = caches.levels; cache < caches.levels + caches.count; cache++)
    core->caches[core->cache_count++] = (LibmcaCache){
        cache->level, cache->size, cache->ways, cache->line, cache->latency, cache->bandwidth};
  return core;
}

const LibmcaCore *libmca_core(LibmcaSession *session, const char *name, const char *caches) {
  MCA_ENTER(session);
  return mca_leave(session, find_core(name, caches, session->arena, &session->error));
}

const LibmcaCoreInfo *libmca_core_info(const LibmcaCore *core) { return &core->info; }

const LibmcaCache *libmca_core_cache(const LibmcaCore *core, unsigned level) {
  return level >= 1 && level <= core->cache_count ? &core->caches[level - 1] : NULL;
}

const LibmcaTiles *libmca_tiles(LibmcaSession *session, const LibmcaCore *core,
                                unsigned element_bytes) {
  MCA_ENTER(session);
  McaTiles tiles;
  if (element_bytes != sizeof(float) && element_bytes != sizeof(double)) {
    mca_fail(&session->error, "an element has 4 or 8 bytes, not %u", element_bytes);
    return mca_leave(session, NULL);
  }
  if (!mca_tiles(&core->model->parameters, element_bytes, &tiles, &session->error))
    return mca_leave(session, NULL);
  session->tiles = (LibmcaTiles){tiles.mr, tiles.nr, tiles.kc, tiles.mc, tiles.nc};
  return mca_leave(session, &session->tiles);
}

const LibmcaPrediction *libmca_predict(LibmcaSession *session, const LibmcaCore *core,
                                       const void *code, size_t size, uint64_t address,
                                       LibmcaMode mode) {
  MCA_ENTER(session);
  McaAnalysis analysis;
  if (!mca_analyze_bytes((McaBytes){address, code, size},
                         mode == LIBMCA_LOOP ? MCA_SHAPE_LOOP : MCA_SHAPE_STRAIGHT, core->model,
                         &session->decoders, session->scratch, &analysis, &session->error))
    return mca_leave(session, NULL);
  session->prediction =
      (LibmcaPrediction){analysis.cycles, mca_bottleneck_name(analysis.bottleneck),
                         analysis.lower_bound, analysis.flops};
  return mca_leave(session, &session->prediction);
}
