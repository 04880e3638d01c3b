#include "impl/opencl_svm/device.h"

#include "impl/core/support.h"

#include <string.h>

bool som_cl_allocate(const som_cl *cl, som_cl_buffer *buffer, size_t bytes, som_error *error) {
  if (cl->memory == SOM_CL_COPY)
    buffer->copied = clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  else
    buffer->shared = clSVMAlloc(cl->context,
                                CL_MEM_READ_WRITE |
                                    (cl->memory == SOM_CL_FINE ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0),
                                bytes, 0);
  return buffer->copied || buffer->shared ||
         som_unsupported(error, "the OpenCL device has no room for a buffer of %.0f MiB",
                         (double)bytes / (1 << 20));
}

void som_cl_free(const som_cl *cl, som_cl_buffer *buffer) {
  if (buffer->shared)
    clSVMFree(cl->context, buffer->shared);
  if (buffer->copied)
    clReleaseMemObject(buffer->copied);
  *buffer = (som_cl_buffer){0};
}

cl_int som_cl_set_buffer(cl_kernel kernel, cl_uint position, const som_cl_buffer *buffer) {
  return buffer->shared ? clSetKernelArgSVMPointer(kernel, position, buffer->shared)
                        : clSetKernelArg(kernel, position, sizeof(cl_mem), &buffer->copied);
}

/* `to` or `from` is the shared memory itself. */
static bool copy_shared(const som_cl *cl, cl_command_queue queue, void *shared, void *to,
                        const void *from, size_t bytes, som_error *error) {
  bool fine = cl->memory == SOM_CL_FINE;
  cl_map_flags access = to == shared ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
  if (!som_cl_check(fine ? clFinish(queue)
                         : clEnqueueSVMMap(queue, CL_TRUE, access, shared, bytes, 0, NULL, NULL),
                    "waiting for shared memory", error))
    return false;
  memcpy(to, from, bytes);
  return fine || som_cl_check(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL), "unmapping", error);
}

bool som_cl_write(const som_cl *cl, cl_command_queue queue, const som_cl_buffer *buffer,
                  const void *from, size_t bytes, som_error *error) {
  bool ok = buffer->shared
                ? copy_shared(cl, queue, buffer->shared, buffer->shared, from, bytes, error)
                : som_cl_check(clEnqueueWriteBuffer(queue, buffer->copied, CL_TRUE, 0, bytes, from,
                                                    0, NULL, NULL),
                               "writing a buffer", error);
  /* Other queues read it next. */
  return ok && som_cl_check(clFinish(queue), "writing a buffer", error);
}

bool som_cl_read(const som_cl *cl, cl_command_queue queue, const som_cl_buffer *buffer, void *to,
                 size_t bytes, som_error *error) {
  if (buffer->shared)
    return copy_shared(cl, queue, buffer->shared, to, buffer->shared, bytes, error);
  return som_cl_check(
      clEnqueueReadBuffer(queue, buffer->copied, CL_TRUE, 0, bytes, to, 0, NULL, NULL),
      "reading a buffer", error);
}
