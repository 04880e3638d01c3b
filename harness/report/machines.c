#include "harness/report/machines.h"

static void add_parts(json_t *facts, const char *name, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, "; ", -1);
  for (char **part = parts; *part; part++)
    add_text_once(facts, name, *part);
}

/* From the cells themselves: a resumed folder may hold several builds. */
static json_t *gather(const json_t *machine) {
  json_t *facts = json_object();
  add_text_once(facts, "CPU", text_at(machine, "cpu"));
  each_member (key, line, member(machine, "cells")) {
    const json_t *provenance = member(line, "provenance");
    if (!text_is(line, "status", "ok"))
      continue;
    add_parts(facts, "driver", text_at(line, "driver"));
    add_parts(facts, "compilers", text_at(provenance, "compiler"));
    add_parts(facts, "flags", text_at(provenance, "flags"));
    add_parts(facts, "libraries", text_at(member(line, "facts"), "library"));
    add_parts(facts, "commits", text_at(line, "commit"));
  }
  return facts;
}

static bool holds_all(const json_t *array, const json_t *texts) {
  each_item (text, texts)
    if (!holds_text(array, text_in(text)))
      return false;
  return true;
}

static const json_t *sources_of(const json_t *line) {
  return text_is(line, "status", "ok") ? member(member(line, "provenance"), "sources") : NULL;
}

static void add_differences(GArray *page, const json_t *first, const json_t *machine,
                            json_t *facts) {
  g_autoptr(json_t) first_facts = gather(first), names = json_copy(facts);
  json_object_update(names, first_facts);
  g_autoptr(GString) differing = g_string_new("");
  each_member (name, unused, names)
    if (!holds_all(member(facts, name), member(first_facts, name)) ||
        !holds_all(member(first_facts, name), member(facts, name)))
      append_item(differing, ", ", name);
  int shared = 0, changed = 0;
  each_member (key, line, member(machine, "cells")) {
    const json_t *own = sources_of(line), *other = sources_of(member(member(first, "cells"), key));
    shared += own && other;
    changed += own && other && !json_equal(own, other);
  }
  g_autofree char *common = g_strdup_printf(
      " Of the %d cells that both ran, %d are from other sources.", shared, changed);
  page_add_text(page, BLOCK_PARAGRAPH, 0, "Leaving the GPU aside, it differs from %s in: %s.%s",
                text_at(first, "name"), differing->len ? differing->str : "nothing",
                shared ? common : "");
}

void add_machines(GArray *page, const json_t *machines) {
  page_add_text(page, BLOCK_HEADING, 2, "Machines");
  each_item (machine, machines) {
    page_add_text(page, BLOCK_HEADING, 3, "%s", text_at(machine, "name"));
    g_autoptr(json_t) facts = gather(machine);
    each_member (name, values, facts) {
      g_autofree char *listed = join_texts(values, "; ");
      page_add_text(page, BLOCK_ITEM, 0, "%s: %s", name, listed);
    }
    const json_t *ceilings = member(machine, "ceilings");
    if (ceilings)
      page_add_text(page, BLOCK_ITEM, 0,
                    "measured ceilings: %.3g TB/s read, %.3g TFLOP/s in float32 products",
                    number_or(ceilings, "bytes_a_second", NAN) / 1e12,
                    number_or(ceilings, "flops_a_second", NAN) / 1e12);
    if (machine_index > 0)
      add_differences(page, json_array_get(machines, 0), machine, facts);
  }
}
