#include "impl/cuda/online.h"

bool som_online_upload(som_cuda *cuda, som_online *online, const som_data *data, som_error *error) {
  int64_t stimuli = cuda->problem.config.stimuli, word = sizeof(float);
  return som_cuda_upload(cuda, data, data->rows, error) &&
         som_cuda_allocate(cuda, &online->terms, stimuli * cuda->nodes * data->dims * word,
                           error) &&
         som_cuda_allocate(cuda, &online->distances, stimuli * cuda->nodes * word, error) &&
         som_cuda_allocate(cuda, &online->least, stimuli * (int64_t)sizeof *online->least, error);
}
