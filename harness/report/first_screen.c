#include "harness/report/first_screen.h"

#include "harness/base/places.h"
#include "harness/report/cluster.h"
#include "harness/report/coverage.h"
#include "harness/report/findings.h"
#include "harness/report/leaderboard.h"
#include "harness/report/targets.h"

/* NULL if a machine has a GPU, no experiment has claims, or the folder cannot be read. */
static results *stored_results(const results *all) {
  bool wanted = false;
  each (experiment, all->experiments)
    wanted |= has_findings(experiment);
  each (host, all->machines)
    wanted &= !*host->gpu;
  const char *folder = wanted ? shipped_path("results/h100") : NULL;
  return folder ? results_read((char *[]){(char *)folder, NULL}, NULL) : NULL;
}

/* A user's experiment may share a paper's name, but hardly its title too. */
static const outline *stored_twin(const results *stored, const outline *experiment) {
  const outline *twin = stored ? list_find(stored->experiments, name, experiment->name) : NULL;
  return twin && has_findings(twin) && g_str_equal(twin->title, experiment->title) ? twin : NULL;
}

static void add_coverage(GArray *page, const results *all) {
  const char *sentences[] = {failed_sentence(all->experiments, all->machines),
                             measured_sentence(all->experiments, all->machines),
                             unmeasured_sentence(all->experiments, all->machines)};
  for (size_t index = 0; index < G_N_ELEMENTS(sentences); index++)
    if (*sentences[index])
      page_add_text(page, BLOCK_ITEM, 0, "%s", sentences[index]);
}

/* For an experiment that gets no findings of its own. A quick profile has no verdicts to count. */
static void add_outcome(GArray *page, const outline *experiment, machine_list machines) {
  bool judged = experiment->profile == PROFILE_FULL;
  const char *claims = judged ? verdict_tally(experiment, machines) : "";
  const char *targets = judged ? targets_tally(experiment, machines) : "";
  page_add_text(page, BLOCK_ITEM, 0, "%s: %s%s%s", experiment->name,
                experiment_sentence(experiment, machines),
                *claims ? interned(" Claims: %s.", claims) : "",
                *targets ? interned(" Targets: %s.", targets) : "")
      ->link = anchor_of(experiment, NULL);
}

static void add_leaders(GArray *page, const outline *experiment, machine_list machines) {
  each (board, experiment->leaderboard) {
    const char *leaders = leaderboard_sentence(experiment, board, machines);
    if (*leaders && experiment->profile == PROFILE_FULL)
      page_add_text(page, BLOCK_ITEM, 0, "%s", leaders)->link = leaderboard_anchor(experiment);
  }
}

static void add_clusters(GArray *page, const outline *experiment, machine_list machines) {
  each (group, experiment->groups) {
    const char *answer = cluster_sentence(experiment, group, machines);
    if (*answer && experiment->profile == PROFILE_FULL)
      page_add_text(page, BLOCK_ITEM, 0, "%s", answer)->link =
          anchor_of(experiment, *group->title ? group : NULL);
  }
}

static void add_stored_findings(GArray *page, const results *all, const results *stored,
                                const char *figures) {
  bool introduced = false;
  each (experiment, all->experiments) {
    const outline *twin = stored_twin(stored, experiment);
    if (twin && !introduced)
      page_add_text(page, BLOCK_HEADING, 2, "Not from this machine: the stored findings on %s",
                    stored->machines.items->name);
    introduced |= twin != NULL;
    if (twin)
      add_findings(page, twin, stored->machines, false, figures);
  }
}

void add_first_screen(GArray *page, const results *all, const char *figures) {
  g_autoptr(results) stored = stored_results(all);
  add_coverage(page, all);
  each (experiment, all->experiments)
    if (!has_findings(experiment) || stored_twin(stored, experiment) ||
        *targets_tally(experiment, all->machines))
      add_outcome(page, experiment, all->machines);
  each (experiment, all->experiments) {
    add_leaders(page, experiment, all->machines);
    add_clusters(page, experiment, all->machines);
  }
  each (experiment, all->experiments)
    if (has_findings(experiment) && !stored_twin(stored, experiment))
      add_findings(page, experiment, all->machines, true, figures);
  add_stored_findings(page, all, stored, figures);
}
