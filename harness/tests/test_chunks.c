/* How cuda-fast cuts up data that does not fit the card. Nothing here needs one. */
#include "harness/tests/support.h"

#include "impl/core/data.h"
#include "impl/cuda_fast/chunks.h"

enum { MAP_BYTES = 3000000, BYTES_A_ROW = 52 };

/* Like a dense search: a map, the values in float32 and in float16, and some bytes a row. */
static int64_t usual_needs(void *context, fast_chunk_size size) {
  (void)context;
  return MAP_BYTES + 6 * size.entries + BYTES_A_ROW * size.rows;
}

/* As when few rows take another method, with a large buffer. */
static int64_t uneven_needs(void *context, fast_chunk_size size) {
  return usual_needs(context, size) + (size.rows > 2000 && size.rows < 9000 ? 50000000 : 0);
}

typedef struct {
  int64_t chunks, kept_chunks, kept_entries, most_kept_in_a_row;
} outcome;

/* Every row is in one chunk, no chunk exceeds the plan, and all of it fits the room. */
static outcome check_cut(const som_data *data, int64_t room, bool forced, fast_chunk_needs *needs) {
  fast_chunk_plan plan = fast_plan_chunks(data, room, forced, needs, NULL);
  assert_true(plan.least_bytes <= room);
  bool sparse = data->row_starts != NULL;
  outcome found = {0};
  fast_chunk *chunks = fast_cut_chunks(data, plan.size, &plan.kept_bytes, &found.chunks, NULL);
  assert_true(needs(NULL, plan.size) + fast_pack(sparse, plan.size).end + plan.kept_bytes <= room);
  int64_t next_row = 0, next_byte = 0, in_a_row = 0;
  for (const fast_chunk *chunk = chunks; chunk < chunks + found.chunks; chunk++) {
    assert_int_equal(chunk->first_row, next_row);
    assert_in_range(chunk->rows, 1, plan.size.rows);
    next_row += chunk->rows;
    som_data rows = som_data_slice(data, chunk->first_row, chunk->rows);
    fast_chunk_size size = {rows.rows, som_data_entries(&rows)};
    assert_true(size.entries <= plan.size.entries);
    in_a_row = chunk->kept_at == FAST_NOT_KEPT ? 0 : in_a_row + 1;
    if (!in_a_row)
      continue;
    assert_int_equal(chunk->kept_at, next_byte);
    next_byte += fast_pack(sparse, size).end;
    found.kept_chunks++;
    found.kept_entries += size.entries;
    found.most_kept_in_a_row = MAX(found.most_kept_in_a_row, in_a_row);
  }
  assert_int_equal(next_row, data->rows);
  assert_int_equal(next_byte, plan.kept_bytes);
  free(chunks);
  return found;
}

/* The plan reads no value, and a slice only adds to this pointer. */
static const float any_value;

static void any_shape_is_cut_within_its_room(void **state) {
  (void)state;
  g_autoptr(GRand) dice = g_rand_new_with_seed(19);
  for (int trial = 0; trial < 300; trial++) {
    som_data data = {.rows = g_rand_int_range(dice, 1, 2 << trial % 16),
                     .dims = g_rand_int_range(dice, 1, 2 << trial % 11),
                     .values = &any_value};
    g_autofree int64_t *starts = g_new(int64_t, data.rows + 1);
    starts[0] = trial; /* as a shard's */
    for (int64_t row = 0; row < data.rows; row++)
      starts[row + 1] = starts[row] + (g_rand_int_range(dice, 0, 50) ? row % 2 : data.dims);
    data.row_starts = trial % 3 ? NULL : starts;
    fast_chunk_needs *needs = trial % 7 ? usual_needs : uneven_needs;
    bool forced = trial % 5 == 0;
    int64_t least = fast_plan_chunks(&data, 0, forced, needs, NULL).least_bytes;
    check_cut(&data, least, forced, needs);
    check_cut(&data, least + g_rand_int_range(dice, 0, 4 << trial % 27), forced, needs);
  }
}

static void a_quarter_of_the_room_keeps_most_of_a_quarter_of_the_rows(void **state) {
  (void)state;
  som_data data = {.rows = 300000000, .dims = 18, .values = &any_value};
  int64_t entries = som_data_entries(&data);
  outcome found = check_cut(&data, entries, false, usual_needs);
  assert_in_range(found.kept_entries, entries / 6, entries / 4);
  assert_int_equal(found.most_kept_in_a_row, 1);
}

static void forced_streaming_keeps_some_chunks_and_sends_the_others(void **state) {
  (void)state;
  som_data data = {.rows = 1003, .dims = 7, .values = &any_value};
  outcome found = check_cut(&data, INT64_C(1) << 36, true, usual_needs);
  assert_int_equal(found.chunks, 5);
  assert_int_equal(found.kept_chunks, 2);
}

static void too_little_room_is_known_before_any_is_taken(void **state) {
  (void)state;
  som_data data = {.rows = 100000, .dims = 10, .values = &any_value};
  assert_true(fast_plan_chunks(&data, MAP_BYTES, false, usual_needs, NULL).least_bytes > MAP_BYTES);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_shape_is_cut_within_its_room),
      cmocka_unit_test(a_quarter_of_the_room_keeps_most_of_a_quarter_of_the_rows),
      cmocka_unit_test(forced_streaming_keeps_some_chunks_and_sends_the_others),
      cmocka_unit_test(too_little_room_is_known_before_any_is_taken)};
  return cmocka_run_group_tests_name("chunks", tests, NULL, NULL) != 0;
}
