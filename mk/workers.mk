# One worker executable for each toolchain.

TOOLCHAINS = cuda opencl gl mpi mrmpi
LEFT_OUT = $(foreach name,$(TOOLCHAINS),$(if $(HAVE_$(name)),,$(name)))
WORKERS = cpu $(filter-out $(LEFT_OUT) mrmpi,$(TOOLCHAINS)) $(if $(HAVE_cuda),ceilings)

# The folders that each variant is made from, beside those that all share.
VARIANTS = serial cuda_naive cublas dp_hyperq opencl_svm gl_shader mpi mapreduce cpu_fast cuda_fast
FOLDERS_serial = serial
FOLDERS_cuda_naive = cuda_naive cuda
FOLDERS_cublas = cublas cuda
FOLDERS_dp_hyperq = dp_hyperq cuda
FOLDERS_opencl_svm = opencl_svm
FOLDERS_gl_shader = gl_shader
FOLDERS_mpi = mpi
FOLDERS_mapreduce = mapreduce mpi serial
FOLDERS_cpu_fast = cpu_fast fast
FOLDERS_cuda_fast = cuda_fast fast cuda

files_in = $(sort $(wildcard $(1:%=impl/%/*)))
objects_in = $(call objects,$(filter %.c %.cu %.cpp,$(call files_in,$(1))))
source_hash = $(shell cat impl/som.h $(call files_in,core worker $(FOLDERS_$(1))) | sha256sum | cut -c1-16)
define_text = $(call quote,#define $(1) "$(subst ",\",$(strip $(2)))")

$(BUILD)/obj/provenance.h: FORCE
	$(call update,$(call define_text,SOM_C_COMPILER,$(C_COMPILER)) \
	  $(call define_text,SOM_C_FLAGS,$(C_FLAGS)) \
	  $(call define_text,SOM_CUDA_COMPILER,$(CUDA_COMPILER)) \
	  $(call define_text,SOM_CUDA_FLAGS,$(CUDA_FLAGS)) \
	  $(foreach name,$(VARIANTS),$(call define_text,SOM_SOURCES_$(name),$(call source_hash,$(name)))))

JANSSON_INCLUDES := $(call package_includes,jansson)
JANSSON_LIBRARIES := $(call package_libraries,jansson)
WORKER_OBJECTS = $(call objects_in,core worker)
$(call objects_in,worker): EXTRA = $(JANSSON_INCLUDES)

$(BUILD)/obj/registry-%.o: impl/registry/registry.c $(BUILD)/obj/provenance.h $(BUILD)/obj/c.flags
	$(call say,cc,$< for $*)
	$(Q)$(COMPILE_C) $(REGISTRY_$*:%=-DSOM_WITH_%)

REGISTRY_cpu = CPU
CPU_LIBRARIES = $(JANSSON_LIBRARIES) -fopenmp
OBJECTS_cpu = $(call objects_in,serial cpu_fast fast)
$(call objects_in,cpu_fast): EXTRA = -fopenmp -fno-math-errno
$(BUILD)/worker-cpu: $(WORKER_OBJECTS) $(BUILD)/obj/registry-cpu.o $(OBJECTS_cpu)
	$(call link,$(CPU_LIBRARIES))

REGISTRY_cuda = CUDA DP
CUDA_ENGINES = $(call objects_in,cuda cuda_naive cublas cuda_fast)
OBJECTS_cuda = $(CUDA_ENGINES) $(call objects_in,dp_hyperq)
$(OBJECTS_cuda): EXTRA = $(CUDA_INCLUDES)
# Device-side launches need relocatable code, and a device link for the same architectures.
# Only a Tegra's own toolkit has the device runtime for its 87 and 88.
$(call objects,impl/dp_hyperq/kernels.cu) $(BUILD)/obj/device-link.o: private \
  CUDA_FLAGS = $(call cuda_flags,$(or $(filter-out 87 88,$(CUDA_ARCH)),$(CUDA_ARCH)))
$(call objects,impl/dp_hyperq/kernels.cu): NVCC_EXTRA = -rdc=true
$(BUILD)/obj/device-link.o: $(call objects,impl/dp_hyperq/kernels.cu)
	$(call say,nvcc,$@)
	$(Q)$(NVCC) $(CUDA_FLAGS) -dlink $< -L$(CUDA_HOME)/lib64 -lcudadevrt -o $@
$(BUILD)/worker-cuda: $(WORKER_OBJECTS) $(BUILD)/obj/registry-cuda.o $(OBJECTS_cuda) \
  $(call objects_in,fast) $(BUILD)/obj/device-link.o
	$(call link,$(JANSSON_LIBRARIES) -lcudadevrt $(CUDA_LIBRARIES))

OBJECTS_ceilings = $(call objects_in,ceilings)
$(OBJECTS_ceilings): NVCC_EXTRA = $(JANSSON_INCLUDES)
$(BUILD)/worker-ceilings: $(OBJECTS_ceilings)
	$(call link,$(JANSSON_LIBRARIES) $(CUDA_LIBRARIES))

REGISTRY_opencl = OPENCL
OBJECTS_opencl = $(call objects_in,opencl_svm)
$(call objects,impl/opencl_svm/device.c): impl/opencl_svm/kernels.cl
$(BUILD)/worker-opencl: $(WORKER_OBJECTS) $(BUILD)/obj/registry-opencl.o $(OBJECTS_opencl)
	$(call link,$(JANSSON_LIBRARIES) -lOpenCL)

REGISTRY_gl = GL
OBJECTS_gl = $(call objects_in,gl_shader)
$(OBJECTS_gl): $(wildcard impl/gl_shader/*.frag impl/gl_shader/*.vert)
$(BUILD)/worker-gl: $(WORKER_OBJECTS) $(BUILD)/obj/registry-gl.o $(OBJECTS_gl)
	$(call link,$(JANSSON_LIBRARIES) -lEGL -lOpenGL)

# It holds every batch variant, as engines.
REGISTRY_mpi = CPU MPI $(if $(HAVE_cuda),CUDA) $(if $(HAVE_mrmpi),MRMPI)
OBJECTS_mpi = $(call objects_in,mpi $(if $(HAVE_mrmpi),mapreduce))
$(OBJECTS_mpi) $(BUILD)/obj/registry-mpi.o: EXTRA = $(MRMPI_INCLUDES)
$(BUILD)/worker-mpi: $(WORKER_OBJECTS) $(BUILD)/obj/registry-mpi.o $(OBJECTS_mpi) $(OBJECTS_cpu) \
  $(if $(HAVE_cuda),$(CUDA_ENGINES))
	$(call link,$(CPU_LIBRARIES) $(if $(HAVE_mrmpi),-lMapReduceMPI -lstdc++) $(MPI_LIBRARIES) \
	  $(CUDA_LIBRARIES))

# What `sombench` asks for: builds the worker, or prints why it cannot be built here.
.PHONY: $(WORKERS:%=need-%) $(LEFT_OUT:%=need-%)
$(WORKERS:%=need-%): need-%: $(BUILD)/worker-%
	@true
$(LEFT_OUT:%=need-%): need-%:
	@echo '$(WHY_$*)'
