/* A job of the worker protocol (docs/protocol.md), read into the types of som.h. */
#ifndef SOM_WORKER_JOB_H
#define SOM_WORKER_JOB_H

#include "impl/core/npy.h"
#include "impl/core/schedule.h"
#include "impl/som.h"

#include <jansson.h>

#define SOM_PROTOCOL 1

/* The mapped input files. */
typedef struct {
  som_data data;
  som_files files; /* those of `data` */
  som_order order;
  const float *codebook;
  som_npy values_file, starts_file, columns_file, order_file, codebook_file;
} som_inputs;

/* The options and the device, which every request has. */
bool som_job_options(json_t *job, som_problem *problem, som_error *error);
/* The settings and the data's shape, which `train` and `predict` have. */
bool som_job_problem(json_t *job, som_problem *problem, som_error *error);

bool som_inputs_open(som_inputs *inputs, json_t *job, const som_problem *problem, som_error *error);
void som_inputs_close(som_inputs *inputs);

#endif
