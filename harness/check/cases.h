/* The cases of the conformance suite: small problems, each at an edge where trainers go wrong. A
 * case is a line of KEY=VALUE words, which follow those of CASE_BASE. */
#ifndef HARNESS_CHECK_CASES_H
#define HARNESS_CHECK_CASES_H

#include "harness/base/list.h"
#include "harness/data/matrix.h"
#include "harness/experiment/variants.h"

/* Four columns at most keep it open to every variant. */
#define CASE_BASE "name=blobs rows=61 dims=3 map=7x4 epochs=3"

typedef struct {
  bool shapes;     /* for a program that may have a method for each shape of problem */
  bool forms;      /* for a variant that has the option `form` */
  bool extremes;   /* values whose squares are beyond float32 */
  bool gpu_shapes; /* larger ones, at which a GPU changes its method */
} further_cases;

void add_cases(text_list *cases, som_algorithm algorithm, further_cases further);

/* Complete parameters, from `start` and then the words. Files are taken from `folder`. */
json_t *case_params(const variant *chosen, json_t *start, const char *words, const char *folder,
                    GError **error);

/* The step check admits either of two equal nodes. For a case that is about such a tie, this looks
 * at which one moved. */
bool case_ties_are_right(const char *words, const matrix *codebook, GError **error);

#endif
