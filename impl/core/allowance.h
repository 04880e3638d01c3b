/* What Linux and its control groups allow this process. A limit that is not set is infinite. */
#ifndef SOM_CORE_ALLOWANCE_H
#define SOM_CORE_ALLOWANCE_H

/* The bytes that it can still take, or SOMBENCH_MEMORY if that is a lesser number. Pages of files
 * count as free, since the kernel can drop them. */
double som_memory_left(void);
/* The cores' worth of CPU time that its control groups grant. */
double som_granted_cores(void);

#endif
