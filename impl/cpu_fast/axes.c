/* The axes come from a few rounds of subspace iteration. Everything is in float64, because the
 * length of the rest is the root of a difference, which keeps only half its digits. */
#include "impl/cpu_fast/axes.h"

#include "impl/core/random.h"
#include "impl/core/support.h"

#include <omp.h>
#include <stdlib.h>

enum { SAMPLED_AN_AXIS = 12, ROUNDS = 2 };
/* An axis with less than this share of its squared length outside the earlier ones is dropped. */
#define LEAST_NEW_SHARE 1e-20

static void multiply_shared(const cpu_fast *self, wide_product work) {
#pragma omp parallel for num_threads(self->threads) schedule(static)
  for (int64_t first = 0; first < work.count; first += SHADOWS_TOGETHER) {
    wide_product part = work;
    part.left += first * work.row_step, part.out += first * work.width;
    part.count = som_min(SHADOWS_TOGETHER, work.count - first);
    self->kernels->multiply_wide(&part);
  }
}

/* The products of `count` axes, from `first` on, with every axis. */
static wide_product overlaps_of(const cpu_fast *self, int64_t first, int64_t count, double *out) {
  const principal_axes *axes = &self->axes;
  return (wide_product){axes->columns + first, 1,           axes->width, count, self->dims,
                        axes->columns,         axes->width, out};
}

/* Gram and Schmidt's method. `room` holds width x width numbers. */
static void orthonormalize(cpu_fast *self, double *room) {
  const principal_axes *axes = &self->axes;
  double *before = room, *overlaps = room + axes->width;
  for (int64_t axis = 0; axis < axes->count; axis++) {
    before[axis] = 0;
    for (int64_t column = 0; column < self->dims; column++)
      before[axis] += pow(axes->columns[column * axes->width + axis], 2);
  }
  for (int64_t axis = 0; axis < axes->count; axis++) {
    wide_product work = overlaps_of(self, axis, 1, overlaps);
    self->kernels->multiply_wide(&work);
    double factor = overlaps[axis] > LEAST_NEW_SHARE * before[axis] ? 1 / sqrt(overlaps[axis]) : 0;
    for (int64_t column = 0; column < self->dims; column++) {
      double *values = axes->columns + column * axes->width;
      double share = (values[axis] *= factor) * factor;
#pragma omp simd
      for (int64_t later = axis + 1; later < axes->count; later++)
        values[later] -= share * overlaps[later];
    }
  }
}

/* Take the axes' products with each other to be within e of the identity, as a matrix; a dropped
 * axis is all zeros, and counts for nothing. Each coordinate of a point x sums `dims` terms, so the
 * squares of all of them are together within
 *
 *     d = e + 4 x (dims + count) x count x 2^-53
 *
 * of what exact axes give, as a share of |x|^2. That also covers the rounding of e. The rest's
 * length is then off by at most sqrt(d) |x|, and storing the shadow in floats adds 2^-24 |x|. With
 * 784 columns and 63 axes that is 5e-6 |x| in all. It is allowed for twice over. */
static float error_of_shadows(const cpu_fast *self, double *room) {
  const principal_axes *axes = &self->axes;
  multiply_shared(self, overlaps_of(self, 0, axes->count, room));
  double squared = 0;
  for (int64_t axis = 0; axis < axes->count; axis++)
    for (int64_t other = 0; other < axes->count; other++) {
      double overlap = room[axis * axes->width + other];
      squared += pow(overlap - (axis == other && overlap != 0), 2);
    }
  double share = sqrt(squared) + (double)((self->dims + axes->count) * axes->count) * 0x1p-51;
  return (float)(2 * (sqrt(share) + 0x1p-24));
}

static void iterate(cpu_fast *self, int64_t sampled, double *sample, double *coordinates) {
  const principal_axes *axes = &self->axes;
  int64_t dims = self->dims, width = axes->width;
  som_random random = som_random_stream(1, 0);
  for (int64_t row = 0; row < sampled; row++) {
    int64_t drawn = (int64_t)(som_random_uniform(&random) * (double)self->data.rows);
    self->kernels->widen(self->data.values + drawn * dims, self->means, dims, self->scales.scale,
                         sample + row * dims);
    for (int64_t axis = 0; axis < axes->count; axis++)
      coordinates[row * width + axis] = som_random_uniform(&random) - 0.5;
  }
  for (int round = 0; round <= ROUNDS; round++) {
    if (round > 0)
      multiply_shared(
          self, (wide_product){sample, dims, 1, sampled, dims, axes->columns, width, coordinates});
    multiply_shared(
        self, (wide_product){sample, 1, dims, dims, sampled, coordinates, width, axes->columns});
    orthonormalize(self, axes->room);
  }
  orthonormalize(self, axes->room); /* takes out what the last one's rounding left */
}

static int64_t room_a_thread(const cpu_fast *self) {
  return SHADOWS_TOGETHER * (self->dims + self->axes.width);
}

bool axes_find(cpu_fast *self, int64_t count, som_error *error) {
  principal_axes *axes = &self->axes;
  *axes = (principal_axes){.count = count, .width = som_round_up(count, TILE)};
  int64_t sampled = SAMPLED_AN_AXIS * count;
  int64_t room = som_max(self->threads * room_a_thread(self), axes->width * axes->width);
  double *sample = som_allocate(sampled * (self->dims + axes->width), sizeof *sample, error);
  bool ok = sample &&
            cpu_take(self, &axes->columns, self->dims * axes->width, sizeof(double), error) &&
            cpu_take(self, &axes->room, room, sizeof(double), error);
  if (ok) {
    iterate(self, sampled, sample, sample + sampled * self->dims);
    axes->error = error_of_shadows(self, axes->room);
  }
  free(sample);
  return ok;
}

void axes_cast(const cpu_fast *self, const float *points, int64_t count, float *shadows) {
  const principal_axes *axes = &self->axes;
  int64_t dims = self->dims;
  double *centred = axes->room + omp_get_thread_num() * room_a_thread(self);
  double *coordinates = centred + SHADOWS_TOGETHER * dims, rests[SHADOWS_TOGETHER];
  for (int64_t first = 0; first < count; first += SHADOWS_TOGETHER) {
    int64_t together = som_min(SHADOWS_TOGETHER, count - first);
    for (int64_t point = 0; point < together; point++)
      rests[point] = self->kernels->widen(points + (first + point) * dims, self->means, dims,
                                          self->scales.scale, centred + point * dims);
    self->kernels->multiply_wide(
        &(wide_product){centred, dims, 1, together, dims, axes->columns, axes->width, coordinates});
    for (int64_t point = 0; point < together; point++) {
      const double *own = coordinates + point * axes->width;
      float *shadow = shadows + (first + point) * (axes->count + 1);
      double rest = rests[point];
#pragma omp simd reduction(+ : rest)
      for (int64_t axis = 0; axis < axes->count; axis++) {
        shadow[axis] = (float)own[axis];
        rest -= own[axis] * own[axis];
      }
      shadow[axes->count] = rest > 0 ? (float)sqrt(rest) : 0;
    }
  }
}
