/* The conformance suite's cases: settings that follow BASE, in lists that end with NULL. */
#ifndef SOM_TESTS_CASES_H
#define SOM_TESTS_CASES_H

/* Four columns at most keep it open to every variant. */
#define BASE "name=blobs rows=61 dims=3 map=7x4 epochs=3"

extern const char *const common_cases[], *const batch_cases[], *const online_cases[];
/* For the fast variants, which have a method for each shape and must be exact on any data. */
extern const char *const shape_cases[], *const hard_files[], *const hard_shapes[];

/* Writes the files that the cases name into the current folder. */
void write_inputs(void);
void write_hard_inputs(void);

#endif
