/* Training and prediction with any variant: open, train or predict, close. It never prints or
 * exits, and reads and writes no file. */
#ifndef SOM_API_TRAINER_H
#define SOM_API_TRAINER_H

#include "impl/core/schedule.h"
#include "impl/registry/registry.h"

typedef struct som_trainer som_trainer;

/* Makes the variant's contexts, and gives it `data` in the form that it takes. `data` has
 * the problem's shape, and outlives the trainer. Options that the problem lacks get their defaults.
 * NULL on an error. */
som_trainer *som_open(const char *variant, const som_problem *problem, const som_data *data,
                      som_error *error);
/* Names the files that hold `data`. A problem with `maps_shards` needs this before its first run,
 * and any other ignores it. */
bool som_locate(som_trainer *self, const som_files *files, som_error *error);
/* Takes NULL too. */
void som_close(som_trainer *self);

/* What was opened: the variant, the engine that finds its BMUs, and how they run. */
typedef struct {
  const som_entry *variant, *engine;
  som_facts facts;
  double seconds; /* that making its contexts took */
  bool sparse;    /* the form in which the engine has the data */
} som_opened;

const som_opened *som_opened_as(const som_trainer *self);

/* One step, with the codebook on either side of it. There is a BMU for each of its rows. */
typedef struct {
  int64_t index, rows;
  const float *before, *after;
  const int32_t *bmus;
} som_probe;

/* Every member may be zero. */
typedef struct {
  void *context;
  /* A few times a second. Returning false cancels the run. */
  bool (*progress)(void *context, int64_t done, int64_t total);
  /* For each of these steps, which rise. Returning false fails the run. */
  const int64_t *probed_steps;
  int64_t probe_count;
  bool (*probe)(void *context, const som_probe *probe, som_error *error);
} som_observer;

typedef struct {
  const float *first_codebook;
  som_order order;       /* online only */
  int64_t sampled_steps; /* run only so many, spread over the schedule; 0 for all */
  bool take_phases;      /* which slows the run */
  som_observer observer;
} som_run;

typedef struct {
  double upload, prepare, steps, download;
  double phases[SOM_PHASE_COUNT];
} som_seconds;

/* Fills `codebook`, which is nodes x dims. A trainer can train any number of times. */
bool som_train(som_trainer *self, const som_run *run, float *codebook, som_seconds *seconds,
               som_error *error);

/* Each row's BMU in `codebook`, for a trainer that was opened for batch training. */
bool som_predict(som_trainer *self, const float *codebook, int32_t *bmus, som_error *error);

#endif
