/* Which of the experiments' cells a command runs. */
#include "harness/cli/commands.h"

#include "harness/base/places.h"
#include "harness/experiment/scope.h"

const option selection_flags[] = {
    {"profile", OPTION_CHOICE, "full", "The experiments as written, or their short form.",
     .choices = "quick|full"},
    {"variant", OPTION_TEXT, .help = "Run this variant only. May be repeated.", .list = true},
    {"group", OPTION_TEXT, .help = "Run this group only; * matches anything. May be repeated.",
     .list = true},
    {"point", OPTION_TEXT,
     .help = "Run this point only, by its name or its value on an axis. May be repeated.",
     .list = true},
    {"require", OPTION_TEXT,
     .help = "Exit 1 if a cell of this variant is skipped. May be repeated.", .list = true},
    {"require_real", OPTION_FLAG,
     .help = "Refuse to use a stand-in for a real file that is missing."},
    {0}};

static bool parse_shard(const json_t *flags, guint64 *shard, guint64 *shards, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text_or(flags, "shard", "1/1"), "/", -1);
  return (g_strv_length(parts) == 2 &&
          g_ascii_string_to_unsigned(parts[1], 10, 1, INT32_MAX, shards, NULL) &&
          g_ascii_string_to_unsigned(parts[0], 10, 1, *shards, shard, NULL)) ||
         fail(error, "--shard takes I/N with I from 1 to N, not \"%s\"", text_at(flags, "shard"));
}

static bool plan_uses(const plan *planned, const char *name) {
  for (guint index = 0; index < planned->cells->len; index++)
    if (strcmp(((planned_cell *)planned->cells->pdata[index])->variant->name, name) == 0)
      return true;
  return false;
}

static bool check_variants(const plan *planned, const json_t *flags, const char *flag,
                           GError **error) {
  each_item (item, member(flags, flag)) {
    const char *name = json_string_value(item);
    if (!variant_find(name, error))
      return false;
    if (!plan_uses(planned, name))
      return fail(error, "--%s %s: no experiment of this run has that variant", flag, name);
    if (member(flags, "variant") && !holds_text(member(flags, "variant"), name))
      return fail(error, "--%s %s: --variant leaves it out", flag, name);
  }
  return true;
}

/* Shards take whole batches in turn, so that compared cells run on one machine. */
GPtrArray *select_cells(plan *planned, char **paths, const json_t *flags, GError **error) {
  if (!*paths) {
    fail(error, "name an experiment, such as hpsom or mine.yaml");
    return NULL;
  }
  for (; *paths; paths++)
    if (!plan_add_file(planned, experiment_path(*paths), text_is(flags, "profile", "quick"), error))
      return NULL;
  guint64 shard = 1, shards = 1, batches = 0;
  if (!parse_shard(flags, &shard, &shards, error) ||
      !check_variants(planned, flags, "variant", error) ||
      !check_variants(planned, flags, "require", error))
    return NULL;
  g_autoptr(json_t) in_scope = keys_in_scope(planned, flags, error);
  if (!in_scope)
    return NULL;
  g_autoptr(GPtrArray) cells = g_ptr_array_new();
  int last_batch = -1;
  for (guint index = 0; index < planned->cells->len; index++) {
    planned_cell *cell = planned->cells->pdata[index];
    if (!member(in_scope, cell->key) ||
        (member(flags, "variant") && !holds_text(member(flags, "variant"), cell->variant->name)))
      continue;
    batches += cell->batch != last_batch;
    last_batch = cell->batch;
    if (cell->lacks_real_file && flag_at(flags, "require_real")) {
      fail(error,
           "--require-real: the real %s data is missing; `sombench datasets list` says where it "
           "goes",
           text_at(cell->params, "dataset"));
      return NULL;
    }
    if (member(flags, "cell_budget"))
      cell->budget = number_or(flags, "cell_budget", INFINITY);
    if ((batches - 1) % shards == shard - 1)
      g_ptr_array_add(cells, cell);
  }
  return g_steal_pointer(&cells);
}
