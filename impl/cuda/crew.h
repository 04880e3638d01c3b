/* Threads that are kept from one task to the next. In a virtual machine, starting a dozen takes as
 * long as sending 100 MB to the card. */
#ifndef SOM_CUDA_CREW_H
#define SOM_CUDA_CREW_H

enum { SOM_CREW_MOST_THREADS = 14 };

typedef struct som_crew som_crew;
typedef void som_crew_task(void *argument);

/* Offers `task` to so many threads, and returns how many there are for it, which may be none. A
 * NULL `*crew` is made. The threads share the work out among themselves. */
int som_crew_offer(som_crew **crew, int threads, som_crew_task *task, void *argument);
/* Ends an offer, and waits for the threads that took it up. The caller must have seen the work
 * done, since a thread that wakes later leaves it alone. */
void som_crew_withdraw(som_crew *crew);
/* Takes NULL too. No offer may be open. */
void som_crew_close(som_crew *crew);

#endif
