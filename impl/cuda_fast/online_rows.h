/* The rows of online training. They lie on the card if they fit there. Otherwise they stay on the
 * host, and each queue of steps takes its own rows along. */
#ifndef SOM_CUDA_FAST_ONLINE_ROWS_H
#define SOM_CUDA_FAST_ONLINE_ROWS_H

#include "impl/cuda/device.h"
#include "impl/cuda_fast/online_view.h"

typedef struct {
  som_data data;
  bool streams;
  /* If it does: the open queue's rows, on the host, in the form of `data`. */
  float *values;
  int32_t *columns;
  int64_t *row_starts, count;
} online_rows;

/* Sets the view's members that are about the rows. A queue has at most `most_queued` of them. */
bool online_upload_rows(online_rows *self, som_cuda *cuda, online_view *view, const som_data *data,
                        int64_t most_queued, som_error *error);
void online_release_rows(online_rows *self);
bool online_survey_all_rows(const online_rows *self, som_cuda *cuda, const online_view *view,
                            online_survey *found, som_error *error);

/* The number by which the card will know this row of the data. */
int64_t online_queue_row(online_rows *self, int64_t row);
/* Before the queue's records are made. */
bool online_send_rows(online_rows *self, som_cuda *cuda, const online_view *view, som_error *error);

#endif
