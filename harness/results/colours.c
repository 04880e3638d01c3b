#include "harness/results/colours.h"

typedef struct {
  LIST_OF(unsigned *) groups; /* for each group that has it, the colours that are taken there */
  int colour;                 /* or -1 */
} identity;

static void identity_free(gpointer pointer) {
  identity *self = pointer;
  list_clear(&self->groups);
  g_free(self);
}

/* The numbers of workers of the columns over one single worker, such as "2 4 8". */
static const char *counts_over(series_list all, const char *single) {
  g_auto(text_list) counts = {0};
  each (series, all)
    if (series->workers > 1 && g_str_equal(series->single, single))
      add_once(&counts, interned("%" PRId64, series->workers));
  return joined(counts, " ");
}

/* Our column that a paper's `project_as` names; or else the one with as many workers, if the two
 * programs were scaled through the same numbers. */
static const series_outline *paired_with(const group_outline *group, const series_outline *paper) {
  const series_outline *named = list_find(group->series, label, paper->project_as);
  each (ours, group->series)
    if (!named && *paper->single && *ours->single && ours->workers == paper->workers &&
        counts_over(group->series, ours->single) == counts_over(group->published, paper->single))
      return ours;
  return named;
}

/* A pair of columns also pairs their columns for one worker. What one group says of a label holds
 * for the whole experiment. */
static const char *counterpart(const outline *experiment, const char *label) {
  each (group, experiment->groups)
    each (paper, group->published) {
      const series_outline *ours = paired_with(group, paper);
      if (ours && g_str_equal(paper->label, label))
        return ours->label;
      if (ours && *ours->single && g_str_equal(paper->single, label))
        return ours->single;
    }
  return label;
}

/* A measured column shares the colour of the projection that stands for the same published one. */
static const char *own_name(const outline *experiment, const series_outline *ours) {
  each (group, experiment->groups)
    each (paper, group->published) {
      const series_outline *paired = paired_with(group, paper);
      if (!paired || paired->label != ours->label)
        continue;
      each (other, experiment->groups) {
        const series_outline *same = list_find(other->published, label, paper->label);
        if (same && list_find(other->series, label, same->project_as))
          return same->project_as;
      }
    }
  return ours->label;
}

static identity *identity_of(GHashTable *known, const char *label) {
  g_autofree char *name = g_utf8_casefold(label, -1);
  identity *found = g_hash_table_lookup(known, name);
  if (!found) {
    found = g_new0(identity, 1);
    found->colour = -1;
    g_hash_table_insert(known, g_steal_pointer(&name), found);
  }
  return found;
}

/* The first colour that none of its groups has yet; failing that, one by its position. */
static int colour_of(identity *self, size_t position) {
  if (self->colour >= 0)
    return self->colour;
  unsigned taken = 0;
  each (group, self->groups)
    taken |= **group;
  int unused = g_bit_nth_lsf(~taken, -1);
  self->colour = unused < SERIES_COLOURS ? unused : (int)(position % SERIES_COLOURS);
  each (group, self->groups)
    **group |= 1U << self->colour;
  return self->colour;
}

void choose_colours(outline_list experiments) {
  g_autoptr(GHashTable) known =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, identity_free);
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) series = g_ptr_array_new(), identities = g_ptr_array_new();
  each (experiment, experiments)
    each (group, experiment->groups) {
      unsigned *taken = g_new0(unsigned, 1);
      g_ptr_array_add(masks, taken);
      for (int published = 0; published <= 1; published++)
        each (one, published ? group->published : group->series) {
          identity *own = identity_of(known, published ? counterpart(experiment, one->label)
                                                       : own_name(experiment, one));
          list_add(&own->groups, taken);
          g_ptr_array_add(series, one);
          g_ptr_array_add(identities, own);
        }
    }
  for (guint index = 0; index < series->len; index++)
    ((series_outline *)series->pdata[index])->colour = colour_of(identities->pdata[index], index);
}
