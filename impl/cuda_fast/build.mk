# Its tensor-core instructions start with Turing. A build for older cards alone still holds the
# variant, so that it can say why it does not run.
FAST_CUDA_FLAGS = $(call cuda_flags,$(or $(call archs_from,75,$(CUDA_ARCHS)),75))
$(call objects_in,cuda_fast): private CUDA_FLAGS = $(FAST_CUDA_FLAGS)

# Hopper's warpgroup instructions are in sm_90a alone. Its code runs on every sm_90 card.
$(call objects,$(addprefix impl/cuda_fast/group_,screen.cu balls.cu)): private \
  CUDA_FLAGS = $(subst compute_90$(comma)code=sm_90 ,compute_90a$(comma)code=sm_90a ,$(FAST_CUDA_FLAGS))
