# Other people's drivers, as the tests need to meet them.

MOCKS = $(if $(HAVE_opencl),$(BUILD)/tests/mocks/opencl-1.2.so) \
  $(if $(HAVE_cuda),$(BUILD)/tests/mocks/worker-cuda)
MOCK_SOURCES = $(if $(HAVE_opencl),harness/tests/mocks/opencl.c) \
  $(if $(HAVE_cuda),harness/tests/mocks/cuda.c)
$(BUILD)/tests/test_toolchains: | $(MOCKS)
CODE += $(wildcard harness/tests/mocks/*.c)
SCRIPTS += harness/tests/mocks/nvcc harness/tests/mocks/nvidia-smi harness/tests/mocks/scripted-worker
tidy: $(patsubst %.o,%.tidy,$(call objects,$(MOCK_SOURCES)))

$(call objects,harness/tests/mocks/opencl.c): EXTRA = -fPIC
$(BUILD)/tests/mocks/opencl-1.2.so: $(call objects,harness/tests/mocks/opencl.c)
	$(call link,-shared -ldl)

# The CUDA worker, with the runtime's functions that the mock defines replaced by the linker.
CUDA_SOURCES += harness/tests/mocks/cuda.c
MOCKED_CALLS = $(shell sed -n 's/^cudaError_t MOCK(\([A-Za-z]*\)).*/\1/p' harness/tests/mocks/cuda.c)
MOCKED_SYMBOLS = $(MOCKED_CALLS) cudaGetDeviceProperties_v2
$(call objects,harness/tests/mocks/cuda.c): EXTRA = $(CUDA_INCLUDES)
$(CUDA_BUILD)/mock-worker-cuda: $(call objects,harness/tests/mocks/cuda.c) \
  $(CUDA_BUILD)/obj/registry-cuda.o $(call worker_objects,cuda)
	$(call link,$(MOCKED_SYMBOLS:%=-Wl$(comma)--wrap=%) $(call worker_libraries,cuda))
$(BUILD)/tests/mocks/worker-cuda: $(CUDA_BUILD)/mock-worker-cuda FORCE
	@mkdir -p $(@D) && ln -sfr $< $@

# For test_collectives.c and test_ranks.c: the MPI worker on mock GPUs, and an NCCL for them.
TEAM_MOCKS = harness/tests/mocks/streams.c harness/tests/mocks/engines.c
TEAM_MOCKED = som_cuda_fast som_cuda_naive som_launch_addition \
  $(shell sed -n 's/^cudaError_t MOCK(\([A-Za-z]*\)).*/\1/p' harness/tests/mocks/streams.c)
CUDA_SOURCES += $(TEAM_MOCKS)
CODE += $(wildcard harness/tests/mocks/*.h)
$(call objects,$(TEAM_MOCKS)): EXTRA = $(CUDA_INCLUDES)
$(CUDA_BUILD)/mock-worker-mpi: $(call objects,$(TEAM_MOCKS)) $(CUDA_BUILD)/obj/registry-mpi.o \
  $(call worker_objects,mpi)
	$(call link,-rdynamic $(TEAM_MOCKED:%=-Wl$(comma)--wrap=%) $(call worker_libraries,mpi))
$(BUILD)/tests/mocks/worker-mpi: $(CUDA_BUILD)/mock-worker-mpi FORCE
	@mkdir -p $(@D) && ln -sfr $< $@
$(call objects,harness/tests/mocks/nccl.c): EXTRA = -fPIC $(MPI_INCLUDES)
$(BUILD)/tests/mocks/nccl.so: $(call objects,harness/tests/mocks/nccl.c)
	$(call link,-shared $(MPI_LIBRARIES))
ifneq ($(and $(HAVE_cuda),$(HAVE_mpi)),)
$(BUILD)/tests/test_collectives $(BUILD)/tests/test_ranks: | \
  $(BUILD)/tests/mocks/worker-mpi $(BUILD)/tests/mocks/nccl.so
tidy: $(patsubst %.o,%.tidy,$(call objects,$(TEAM_MOCKS) harness/tests/mocks/nccl.c))
endif

# For test_provenance.c and test_energy.c: both of the driver's libraries.
CARD_LIBRARIES = $(BUILD)/tests/cards/libnvidia-ml.so.1 $(BUILD)/tests/cards/libcuda.so.1
test-programs: $(CARD_LIBRARIES)
$(BUILD)/tests/test_energy: | $(CARD_LIBRARIES)
$(CARD_LIBRARIES): harness/tests/mocks/cards.c
	$(call say,cc,$@)
	$(Q)$(CC) $(WARNINGS) -shared -fPIC -Wl,-soname,$(@F) $< -o $@
