/* The render passes of an online step. The map is an RGBA float texture, a texel to a node. */
#ifndef SOM_GL_PASSES_H
#define SOM_GL_PASSES_H

#include "impl/gl_shader/context.h"

enum { SOM_GL_CHANNELS = 4, SOM_GL_MOST_LEVELS = 16 };

typedef struct {
  GLuint program;
  GLint row, first_column;
  int side; /* of the square that a fragment reduces */
} som_gl_search_pass;

typedef struct {
  bool reads_back;
  som_gl_search_pass first, later;
  GLuint update;
  GLint rows, count, reach, falloff, rate;

  som_gl_target maps[2]; /* the first is current; an update draws the second, and swaps them */
  som_gl_target levels[SOM_GL_MOST_LEVELS]; /* what each pass but the last leaves */
  int level_count;
  som_gl_target winners; /* (distance, node) for each stimulus */
  float *staging;        /* a map's worth of texels on the host */
} som_gl_passes;

bool som_gl_compile_passes(som_gl_passes *self, const som_problem *problem, som_error *error);
void som_gl_allocate_targets(som_gl_passes *self, som_grid grid);
void som_gl_free_targets(som_gl_passes *self);

/* `rows` has SOM_GL_CHANNELS floats for each of the step's stimuli. */
void som_gl_search(som_gl_passes *self, const som_step *step, const float *rows);
void som_gl_update(som_gl_passes *self, const som_step *step, const float *rows);

#endif
