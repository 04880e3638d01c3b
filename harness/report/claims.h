/* Verdicts on the papers' claims (docs/method.md). */
#ifndef HARNESS_REPORT_CLAIMS_H
#define HARNESS_REPORT_CLAIMS_H

#include "harness/report/column.h"
#include "harness/report/verdict.h"

/* One claim, in one of its groups, on one machine. */
typedef struct {
  const outline *experiment;
  const claim_outline *claim;
  const group_outline *group;
  const char *text, *machine, *published, *basis;
  const char *obstacle; /* why it was not run or has no verdict, or NULL */
  claim_verdict verdict;
  figure found;
  const quantity *what;
  const claim_cause *cause; /* of its gap on this machine, or NULL */
  bool unrun;               /* no machine has a cell of its group */
  bool repeated;            /* and an earlier machine's judgement says so already */
} judgement;
typedef LIST_OF(judgement) judgement_list;
DEFINE_LIST_CLEANUP(judgement_list)

/* In the order of the experiments' files, and without their targets. */
judgement_list judge_claims(outline_list experiments, machine_list machines);

/* The claim's figure at one point, in the group and on the machine of `beside`. */
figure claim_figure_at(const claim_outline *claim, column beside, const point_outline *point);

#endif
