/* The kernels in float64 that keep the sums and cast shadows: a part of kernel_bodies.h. */

enum { WIDE_ROWS = ROWS * LANES >= TILE ? ROWS * LANES / TILE : 1 };
typedef double loose_wide_vector
    __attribute__((vector_size(sizeof(vector)), aligned(sizeof(double)), may_alias));

/* `from` may be NULL. */
INLINED void add_dense(const float *values, int64_t dims, const double *rounders, double sign,
                       double *to, double *from) {
  int64_t column = 0;
  for (; column + WIDE_LANES <= dims; column += WIDE_LANES) {
    wide_vector rounder = *(const loose_wide_vector *)(rounders + column);
    wide_vector quantized = ((load_widened(values + column) + rounder) - rounder) * sign;
    *(loose_wide_vector *)(to + column) += quantized;
    if (from)
      *(loose_wide_vector *)(from + column) -= quantized;
  }
  for (; column < dims; column++) {
    double quantized = sign * som_fast_quantize(values[column], rounders[column]);
    to[column] += quantized;
    if (from)
      from[column] -= quantized;
  }
}

KERNEL void add_row(som_row row, const double *rounders, double sign, double *sums) {
  for (int64_t entry = 0; row.columns && entry < row.count; entry++)
    sums[row.columns[entry]] +=
        sign * som_fast_quantize(row.values[entry], rounders[row.columns[entry]]);
  if (!row.columns)
    add_dense(row.values, row.count, rounders, sign, sums, NULL);
}

KERNEL void move_row(const float *values, int64_t dims, const double *rounders, double *to,
                     double *from) {
  add_dense(values, dims, rounders, 1, to, from);
}

KERNEL double widen(const float *values, const float *means, int64_t dims, double scale,
                    double *out) {
  wide_vector sums[WIDE_PARTS] = {0};
  int64_t column = 0;
  for (; column + TILE <= dims; column += TILE) {
    UNROLLED for (int part = 0; part < WIDE_PARTS; part++) {
      int64_t at = column + part * WIDE_LANES;
      wide_vector centred = (load_widened(values + at) - load_widened(means + at)) * scale;
      *(loose_wide_vector *)(out + at) = centred;
      sums[part] = wide_multiply_add(centred, centred, sums[part]);
    }
  }
  double squared = 0;
  for (int lane = 0; lane < TILE; lane++)
    squared += sums[lane / WIDE_LANES][lane % WIDE_LANES];
  for (; column < dims; column++) {
    out[column] = ((double)values[column] - means[column]) * scale;
    squared += out[column] * out[column];
  }
  return squared;
}

/* Past the last row, that row is repeated, and not stored. */
INLINED void multiply_wide_rows(const wide_product *work, int64_t first, int count, int64_t lane) {
  const double *rows[WIDE_ROWS];
  wide_vector sums[WIDE_ROWS][WIDE_PARTS];
  UNROLLED for (int row = 0; row < count; row++) {
    rows[row] = work->left + som_min(first + row, work->count - 1) * work->row_step;
    UNROLLED for (int part = 0; part < WIDE_PARTS; part++) sums[row][part] = wide_splat(0);
  }
  for (int64_t term = 0; term < work->length; term++) {
    const loose_wide_vector *line =
        (const loose_wide_vector *)(work->right + term * work->width + lane);
    UNROLLED for (int row = 0; row < count; row++) {
      wide_vector value = wide_splat(rows[row][term * work->term_step]);
      UNROLLED for (int part = 0; part < WIDE_PARTS; part++) sums[row][part] =
          wide_multiply_add(value, line[part], sums[row][part]);
    }
  }
  UNROLLED for (int row = 0; row < count; row++) {
    UNROLLED for (int part = 0; part < WIDE_PARTS; part++) if (first + row < work->count)(
        (loose_wide_vector *)(work->out + (first + row) * work->width + lane))[part] =
        sums[row][part];
  }
}

KERNEL void multiply_wide(const wide_product *given) {
  const wide_product work = *given;
  for (int64_t first = 0; first < work.count; first += WIDE_ROWS)
    for (int64_t lane = 0; lane < work.width; lane += TILE)
      if (first + 1 == work.count)
        multiply_wide_rows(&work, first, 1, lane);
      else
        multiply_wide_rows(&work, first, WIDE_ROWS, lane);
}
