#include "harness/experiment/scope.h"

static bool is_named(const json_t *patterns, const char *name, json_t *used) {
  bool named = !patterns;
  each_item (pattern, patterns)
    if (g_pattern_match_simple(text_in(pattern), name)) {
      json_object_set(used, text_in(pattern), json_true());
      named = true;
    }
  return named;
}

static bool all_were_used(const json_t *flags, const char *flag, const json_t *used,
                          const json_t *known, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  each_item (name, member(known, flag))
    g_ptr_array_add(names, (gpointer)text_in(name));
  each_item (pattern, member(flags, flag))
    if (!member(used, text_in(pattern))) {
      g_autofree char *advice = suggest(text_in(pattern), names);
      return fail(error, "--%s %s: this run has no such %s%s", flag, text_in(pattern), flag,
                  advice);
    }
  return true;
}

static void add_keys(json_t *wanted, json_t *by_label) {
  each_member (label, keys, by_label)
    each_item (key, keys)
      json_object_set(wanted, text_in(key), json_true());
}

json_t *keys_in_scope(const plan *planned, const json_t *flags, GError **error) {
  g_autoptr(json_t) wanted = json_object(), known = json_object();
  g_autoptr(json_t) groups_used = json_object(), points_used = json_object();
  each_item (experiment, planned->experiments)
    each_item (group, member(experiment, "groups")) {
      add_text_once(known, "group", text_at(group, "name"));
      if (!is_named(member(flags, "group"), text_at(group, "name"), groups_used))
        continue;
      each_item (point, member(group, "points")) {
        if (member(flags, "point"))
          add_text_once(known, "point", text_at(point, "name"));
        bool named = is_named(member(flags, "point"), text_at(point, "name"), points_used);
        each_member (axis, value, member(point, "at"))
          if (strcmp(axis, "label") == 0 || !member(member(point, "at"), "label"))
            named |= is_named(member(flags, "point"), text_in(value), points_used);
        if (named) {
          add_keys(wanted, member(point, "cells"));
          add_keys(wanted, member(point, "shards"));
        }
      }
    }
  return all_were_used(flags, "group", groups_used, known, error) &&
                 all_were_used(flags, "point", points_used, known, error)
             ? g_steal_pointer(&wanted)
             : NULL;
}
