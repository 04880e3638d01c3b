#include "harness/check/cases.h"

#include "harness/check/case_files.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/settings.h"

static const char *const common_cases[] = {
    "rows=1",
    "dims=1",
    "dims=4",
    "dims=33",
    "dims=300 rows=37",
    "map=1x1",
    "map=1x9",
    "map=9x1 grid=hex",
    "map=2x2 grid=hex toroid=true",
    "map=13x5 rows=7",
    "map=37x19 rows=30 grid=hex",
    "epochs=1",
    "file=duplicates.csv rows=40",
    "file=constant.csv rows=9",
    "name=tweets rows=48 dims=2500 map=5x3",
    "name=iris rows=50 dims=4 init=pca epochs=1",
    "dims=1029 rows=16 epochs=1",
    "init=random seed=5",
    "decay=exponential radius=4:0.5 epochs=4",
    "decay=bell radius=5:0.4 epochs=4",
    "width=0.4",
    "map=30x2 rows=3 radius=1:0.4", /* far nodes' denominators pass under the limit */
    "kernel=bubble radius=2:1",     /* exactly on the edge of the radius */
    "kernel=bubble radius=1.4142135:0.2",
    "metric=manhattan",
    "metric=manhattan dims=33 grid=hex",
    NULL,
};

static const char *const batch_cases[] = {
    "rows=5003 dims=2", /* several blocks of rows, the last one short */
    "file=long.csv rows=60000 dims=1 map=2x2 epochs=1", /* too long for one float32 sum */
    NULL,
};

static const char *const online_cases[] = {
    "order=sequential",
    "stimuli=2",
    "stimuli=5 rows=3",
    "stimuli=3 steps=50 rows=11 metric=manhattan",
    "stimuli=32 steps=4 cutoff=true radius=2:1",
    "stimuli=4 steps=30 map=31x22 cutoff=true radius=6:1 grid=hex toroid=true",
    "stimuli=4 steps=30 map=31x22 cutoff=true radius=6:1 grid=hex",
    "stimuli=32 steps=2 map=70x60",
    "steps=1 rate=1",
    "steps=9 map=130x131 radius=40:1",
    "steps=700 map=9x8",                                   /* more than a queue of steps */
    "steps=4 map=2x5000 kernel=bubble radius=3000:2049.5", /* a reach that no float holds */
    "stimuli=3 steps=9 dims=150 map=23x9",
    "stimuli=3 steps=9 metric=cosine missing=ignore gaps=0.6",
    "stimuli=3 steps=9 file=holes.csv format=triplets rows=90 dims=40 map=9x8 metric=manhattan",
    NULL,
};

static const char *const shape_cases[] = {
    "rows=700 dims=16 map=41x27 epochs=6", /* two tiles of balls on a GPU, three levels on a CPU */
    "rows=300 dims=17 map=20x19 epochs=5 grid=hex",
    "rows=200 dims=48 map=18x18 toroid=true",
    "rows=200 dims=64 map=3x100",
    "rows=100 dims=65 map=18x17",
    "rows=100 dims=128 map=18x17",
    "rows=2100 dims=129 map=5x5",
    "rows=40 dims=2052 map=4x3",
    "rows=150 dims=132 map=20x14 epochs=4", /* three panels of nodes */
    "rows=40 dims=2 map=140x3 grid=hex",
    "rows=40 dims=2 map=2x140 grid=hex toroid=true",
    "rows=40 dims=70 map=15x14 grid=hex toroid=true cutoff=true radius=9:2",
    /* Thin maps. The first radius takes a CPU's power series, and the last its plain sums. */
    "rows=40 map=1x2100 radius=700:1",
    "rows=40 map=2100x2 radius=130:2 grid=hex toroid=true",
    "rows=40 map=2x2101 radius=300:2 grid=hex",
    "rows=40 map=1100x3 radius=200:2 kernel=bubble toroid=true",
    "rows=40 map=3x1100 radius=900:2 cutoff=true grid=hex toroid=true",
    "rows=20 dims=70 map=1030x1 radius=300:2 cutoff=true width=0.05",
    "name=uniform rows=300 dims=40 map=16x16 epochs=7", /* nothing to prune */
    "name=iris rows=30 dims=4 map=4x3 epochs=600",      /* more than one launch's epochs */
    "name=tweets rows=300 dims=700 map=14x11 epochs=4",
    NULL,
};

/* These are large, and only a GPU changes its method at their sizes. */
static const char *const gpu_shape_cases[] = {
    /* Groups on a GPU: more blocks of rows than a partition has room for, and two panels of
       anchors. */
    "rows=1100 dims=20 map=50x47 epochs=8",
    "rows=140 dims=6 map=131x130 epochs=3",
    "rows=40 dims=600 map=19x17 epochs=2",
    "rows=140 dims=2 map=91x91 epochs=2",
    "dims=20 map=19x17 epochs=6", /* if streamed, one chunk's padding is the next one's rows */
    /* Sparse rows on a GPU: two groups of tiles, and rows of more entries than a warp has lanes. */
    "name=tweets rows=40 dims=300 map=81x79 epochs=3",
    "name=tweets rows=100 dims=11260 map=7x5 epochs=2",
    "file=holes.csv format=triplets rows=90 dims=40 map=50x47 grid=hex init=random",
    /* Few long rows on a GPU: stretches of columns for one panel and two, and two batches of rows.
     */
    "rows=20 dims=2052 map=7x5 epochs=2",
    "rows=270 dims=530 map=13x11 epochs=2",
    "rows=260 dims=129 map=131x130 epochs=1",
    "rows=3100 dims=2051 map=2x1 epochs=1", /* enough bytes for an upload by several threads */
    "rows=20 dims=250 map=67x66 grid=hex epochs=1", /* a GPU smooths this in its longer runs */
    "missing=ignore gaps=0.1 rows=40 dims=7 map=70x91 grid=hex epochs=2",
    NULL,
};

static const char *const online_shape_cases[] = {
    "steps=4400 map=4x3",                          /* more than a GPU's longest queue */
    "steps=40 dims=220 map=9x8",                   /* rows that a GPU fetches a few steps ahead */
    "stimuli=3 steps=4 dims=2500 map=3x3",         /* several warps to a node */
    "stimuli=2 steps=3 dims=33000 map=3x2 rows=5", /* a node that no block's registers hold */
    NULL,
};

/* Numbers that are hard on float32. */
static const char *const hard_cases[] = {
    "file=holes.csv format=triplets rows=90 dims=40 map=6x5",
    "file=holes.csv format=triplets rows=90 dims=40 map=30x30 epochs=6", /* weights whose squares
                                                                            underflow */
    "file=holes.csv format=triplets rows=5 dims=40 map=2x2",             /* no entry at all */
    "init=far.wts map=18x18 rows=80 dims=3 cutoff=true radius=2:1",
    NULL,
};

/* The same for cosine and gaps. With `gaps=0.99`, a fifth of the rows are empty. */
static const char *const further_shape_cases[] = {
    "missing=ignore gaps=0.1 rows=200 dims=17 map=20x19 grid=hex",
    "missing=ignore gaps=0.1 rows=200 dims=64 map=3x100",
    "missing=ignore gaps=0.3 rows=100 dims=65 map=18x17",
    "missing=ignore gaps=0.1 rows=100 dims=128 map=18x17 init=random",
    "missing=ignore gaps=0.1 rows=150 dims=132 map=20x14",
    "missing=ignore gaps=0.99 rows=300 dims=161 map=5x5",
    "missing=ignore gaps=0.1 rows=40 dims=2052 map=4x3",
    "missing=ignore rows=150 dims=132 map=5x5", /* allowed, but there are none */
    "missing=ignore file=offset-gaps.npy rows=150 dims=140 map=13x11",
    "missing=ignore file=scales-gaps.npy rows=150 dims=140 map=13x11",
    "missing=ignore file=outliers-gaps.npy rows=150 dims=140 map=13x11",
    "missing=ignore file=repeats-gaps.npy rows=150 dims=140 map=13x11",
    "metric=cosine missing=ignore gaps=0.99 rows=300 dims=161 map=5x5",
    "metric=cosine rows=40 dims=2052 map=4x3",
    NULL,
};

static const char *const cosine_cases[] = {
    "dims=3",
    "rows=300 dims=2 map=23x19 epochs=4", /* everything on one circle */
    "dims=33 grid=hex init=random",
    "dims=300 rows=37 kernel=bubble radius=2:1",
    "name=iris rows=50 dims=4 init=pca",
    "map=30x2 rows=3 radius=1:0.4", /* nodes that keep their weights */
    "rows=400 dims=16 map=41x27 epochs=3",
    "name=tweets rows=48 dims=2500 map=5x3",
    "name=tweets rows=60 dims=700 map=14x11 init=pca epochs=2",
    "file=holes.csv format=triplets rows=90 dims=40 map=6x5 init=random",
    "init=far.wts map=18x18 rows=80 dims=3 cutoff=true radius=2:1", /* not of unit length */
    /* Rows that cancel, and rows of zeros. */
    "file=opposites.csv rows=12 dims=1 map=3x2 kernel=bubble radius=9:1",
    "file=opposites.csv rows=12 dims=3 map=3x2 kernel=bubble radius=9:1",
    "file=opposites.csv rows=12 dims=3 map=19x17",
    "file=opposites.csv rows=12 dims=2 map=7x6",
    "file=offset.npy rows=150 dims=20 map=7x6", /* nearly one direction */
    "file=scales.npy rows=150 dims=6 map=19x17",
    "file=repeats.npy rows=150 dims=4 map=8x7",
    NULL,
};

static const char *const missing_cases[] = {
    "file=plain-gaps.npy rows=150 dims=3",
    "file=plain-gaps.npy rows=150 dims=2 map=19x17",
    "file=plain-gaps.npy rows=150 dims=4 init=random",
    "file=plain-gaps.npy rows=150 dims=5 init=pca map=30x2 radius=1:0.4",
    "file=plain-gaps.npy rows=150 dims=16 map=41x27 grid=hex",
    "file=plain-gaps.npy rows=150 dims=33 map=8x8 grid=hex toroid=true cutoff=true radius=3:1",
    "file=plain-gaps.npy rows=150 dims=140 map=13x11 kernel=bubble radius=2:1",
    "file=plain-gaps.npy rows=40 dims=20 map=1100x2 radius=500:1 cutoff=true epochs=2",
    "file=plain-gaps.npy rows=80 dims=3 init=far.wts map=18x18 cutoff=true radius=2:1",
    "file=plain-gaps.npy rows=150 dims=140 init=far-long.wts map=13x11 cutoff=true radius=2:1",
    "file=offset-gaps.npy rows=150 dims=20 map=19x17",
    "file=scales-gaps.npy rows=150 dims=6 map=19x17",
    "file=outliers-gaps.npy rows=150 dims=20 map=7x6",
    "file=repeats-gaps.npy rows=150 dims=4 map=8x7",
    "file=plain-gaps.npy rows=150 dims=5 map=30x2 radius=1:0.4 metric=cosine",
    "file=plain-gaps.npy rows=150 dims=70 map=19x17 init=pca metric=cosine",
    "gaps=0.6 map=19x17", /* a fifth of the rows have no value at all */
    "gaps=0.6 metric=cosine",
    "file=plain-gaps.npy rows=150 dims=20 metric=manhattan",
    NULL,
};

static const char *const form_cases[] = {
    "name=tweets rows=60 dims=700 map=4x4 form=dense",
    /* The first shard has only empty rows. */
    "metric=cosine file=holes.csv format=triplets rows=10 dims=40 map=6x5 form=dense",
    NULL,
};

static const char *const extreme_cases[] = {
    "metric=cosine file=huge.npy rows=150 dims=20 map=7x6",
    "metric=cosine file=tiny.npy rows=150 dims=20 map=7x6",
    "missing=ignore file=huge-gaps.npy rows=150 dims=20 map=7x6",
    "missing=ignore file=tiny-gaps.npy rows=150 dims=20 map=7x6",
    NULL,
};

/* Rows near the greatest float32, and nodes of the other sign, so that differences overflow. */
static const char *const brim_cases[] = {"dims=2 init=opposite-2.wts",
                                         "dims=20 init=opposite-20.wts",
                                         "dims=140 init=opposite-140.wts", NULL};

/* Each of the hard and the extreme files is run in each of these. */
static const char *const hard_shapes[] = {"dims=4 map=8x7", "dims=6 map=19x17", "dims=20 map=7x6",
                                          "dims=140 map=13x11", NULL};

/* One row, and a neighbourhood that reaches no node but its BMU. */
#define TIE "init=tied.wts map=9x9 rows=1 epochs=1"
static const char *const tie_cases[] = {TIE " kernel=bubble radius=0.5", TIE " radius=0.1", NULL};

static void add_listed(text_list *cases, const char *start, const char *const *listed) {
  for (; *listed; listed++)
    list_add(cases, interned("%s%s", start, *listed));
}

static void add_files(text_list *cases, const char *start, const char *const *files) {
  for (; *files; files++)
    add_listed(cases, interned("%sfile=%s.npy epochs=4 ", start, *files), hard_shapes);
}

void add_cases(text_list *cases, som_algorithm algorithm, further_cases further) {
  static const char *const kernels[] = {"kernel=gaussian cutoff=false",
                                        "kernel=gaussian cutoff=true", "kernel=bubble", NULL};
  bool online = algorithm == SOM_ONLINE;
  const char *start = online ? "algorithm=online rows=13 " : "",
             *start_of_files = online ? start : "rows=150 ";
  add_listed(cases, start, common_cases);
  add_listed(cases, start, online ? online_cases : batch_cases);
  for (int grid = 0; grid < 4; grid++)
    add_listed(cases,
               interned("%smap=7x6 radius=2.7:1 grid=%s toroid=%s ", start,
                        grid % 2 ? "hex" : "rect", grid / 2 ? "true" : "false"),
               kernels);
  add_listed(cases, start, tie_cases);
  add_listed(cases, start, hard_cases);
  add_files(cases, start_of_files, hard_files);
  add_listed(cases, interned("%smetric=cosine ", start), cosine_cases);
  add_listed(cases, interned("%smissing=ignore ", start), missing_cases);
  if (further.extremes) {
    add_files(cases, start_of_files, extreme_files);
    add_listed(cases, start, extreme_cases);
  }
  if (further.extremes && !online)
    add_listed(cases, "file=brim.npy rows=150 map=13x11 ", brim_cases);
  if (further.shapes) {
    add_listed(cases, start, shape_cases);
    add_listed(cases, start, further_shape_cases);
  }
  if (further.gpu_shapes)
    add_listed(cases, start, gpu_shape_cases);
  if (further.gpu_shapes && online)
    add_listed(cases, start, online_shape_cases);
  if (further.forms)
    add_listed(cases, start, form_cases);
}

static bool set_word(json_t *params, const variant *chosen, const char *word, const char *folder,
                     GError **error) {
  g_auto(GStrv) sides = g_strsplit(word, "=", 2);
  const option *key =
      option_find(TABLES(dataset_keys, som_keys, variant_options(chosen)), sides[0], error);
  if (!key)
    return false;
  bool names_file = key->type == OPTION_PATH && !option_has_choice(key, sides[1]);
  g_autofree char *text =
      names_file ? g_canonicalize_filename(sides[1], folder) : g_strdup(sides[1]);
  g_autoptr(json_t) value = option_parse_flag(key, text, error);
  if (value)
    settings_set(params, key->name, value);
  return value;
}

json_t *case_params(const variant *chosen, json_t *start, const char *words, const char *folder,
                    GError **error) {
  g_autoptr(json_t) params = json_object();
  settings_apply(params, start);
  g_auto(GStrv) all = g_strsplit(interned(CASE_BASE " %s", words), " ", -1);
  for (char **word = all; *word; word++)
    if (**word && !set_word(params, chosen, *word, folder, error))
      return NULL;
  dataset_shape shape;
  const char *culprit = NULL;
  return settings_complete(params, chosen, &shape, &culprit, error) ? g_steal_pointer(&params)
                                                                    : NULL;
}

bool case_ties_are_right(const char *words, const matrix *codebook, GError **error) {
  for (int64_t node = 1; strstr(words, TIE) && node < codebook->data.rows; node++)
    if ((codebook->values[node * codebook->data.dims] != 1) != (node == 1))
      return fail(error, "of several nodes that are equally near, the BMU must be the lowest");
  return true;
}
