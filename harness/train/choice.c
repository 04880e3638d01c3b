#include "harness/train/choice.h"

#include "harness/experiment/settings.h"
#include "impl/registry/choice.h"

const char *const *variants_by_speed(const json_t *settings) {
  som_config config = settings_config(settings);
  return som_variants_by_speed(&config, integer_at(settings, "rows"), integer_at(settings, "dims"));
}

json_t *params_for(const variant *chosen, const json_t *settings, const json_t *assignments,
                   GError **error) {
  g_autoptr(json_t) params = json_deep_copy(settings);
  each_item (assignment, assignments) {
    g_auto(GStrv) sides = g_strsplit(json_string_value(assignment), "=", 2);
    if (!sides[1]) {
      fail(error, "--set takes OPTION=VALUE, not \"%s\"", sides[0]);
      return NULL;
    }
    const option *key = option_find(TABLES(variant_options(chosen)), sides[0], error);
    if (!key || json_object_set_new(params, key->name, option_parse(key, sides[1], error)) != 0) {
      g_prefix_error(error, "--set for %s: ", chosen->name);
      return NULL;
    }
  }
  variant_fill_options(chosen, params);
  return g_steal_pointer(&params);
}
