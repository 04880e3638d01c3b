/* The option that forbids or forces the search by groups. */
#ifndef SOM_CUDA_FAST_GROUPING_H
#define SOM_CUDA_FAST_GROUPING_H

typedef enum { FAST_GROUPS_AUTO, FAST_GROUPS_NEVER, FAST_GROUPS_ALWAYS } fast_grouping;
#define FAST_GROUPING_NAMES "auto|never|always"

#endif
