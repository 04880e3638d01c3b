# Finds the toolchains, and compiles with them. CUDA is in cuda.mk.

WARNINGS = -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wstrict-prototypes $(if $(WERROR),-Werror)
# Decided by the folder's name, so that `sombench run` rebuilds such a tree the way it was built.
SANITIZERS = $(if $(findstring /sanitized,$(BUILD)),\
  -g -fsanitize=address$(comma)undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
comma = ,
C_FLAGS = $(strip -std=c17 $(CFLAGS) $(SANITIZERS))
INCLUDES = -I. -I$(BUILD)/obj -D_GNU_SOURCE

have = $(shell pkg-config --exists $(1) 2>/dev/null && echo yes)
package_includes = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1) 2>/dev/null))
package_libraries = $(shell pkg-config --libs $(1) 2>/dev/null)

# WITHOUT names toolchains to leave out although they are present.
wanted = $(if $(filter $(1),$(WITHOUT)),,yes)

has_header = $(shell $(1) -include $(2) -E /dev/null >/dev/null 2>&1 && echo yes)

HAVE_opencl := $(and $(call wanted,opencl),$(call has_header,$(CC) -x c,CL/cl.h))
WHY_opencl = opencl-svm needs the OpenCL headers and loader (ocl-icd-opencl-dev)

HAVE_gl := $(and $(call wanted,gl),$(call has_header,$(CC) -x c -include GL/glcorearb.h,EGL/egl.h))
WHY_gl = gl-shader needs EGL and OpenGL (libegl-dev, libgl-dev and libopengl-dev)

MPICC ?= mpicc
MPI_INCLUDES := $(addprefix -isystem ,$(shell $(MPICC) --showme:incdirs 2>/dev/null))
MPI_LIBRARIES := $(shell $(MPICC) --showme:link 2>/dev/null)
HAVE_mpi := $(and $(call wanted,mpi),$(MPI_LIBRARIES))
WHY_mpi = mpi and mapreduce need Open MPI (libopenmpi-dev)
# The MPI worker loads NCCL only when a cell asks for it. Where the system has none, the worker is
# told of the one in CUDA's toolkit, or else of the one that pip installs beside PyTorch.
NCCL_WHEELS = $(shell python3 -c 'import sys; print(*(p + "/nvidia/nccl/lib" for p in sys.path if p))' 2>/dev/null)
NCCL_ELSEWHERE = $(firstword $(wildcard $(addsuffix /libnccl.so.2,$(CUDA_LIBRARY_FOLDERS) $(NCCL_WHEELS))))
NCCL_SEARCH_PATH = $(if $(HAVE_cuda),$(if $(shell /sbin/ldconfig -p 2>/dev/null | grep -F libnccl.so.2),,\
  $(patsubst %/libnccl.so.2,-Wl$(comma)-rpath$(comma)%,$(NCCL_ELSEWHERE))))
MRMPI_INCLUDES = $(MPI_INCLUDES) -DOMPI_SKIP_MPICXX
HAVE_mrmpi := $(and $(HAVE_mpi),$(call wanted,mrmpi),\
  $(call has_header,$(CXX) -x c++ $(MRMPI_INCLUDES),mrmpi/mapreduce.h))
WHY_mrmpi = mapreduce needs MR-MPI (libmrmpi-dev) and a C++ compiler

C_COMPILER := $(shell $(CC) --version | head -n 1)

# Rewrites the target only when its text changes, so that what depends on it rebuilds only then.
quote = '$(subst ','\'',$(1))'
define update
@mkdir -p $(@D); printf '%s\n' $(1) | cmp -s - $@ || printf '%s\n' $(1) >$@
endef

$(BUILD)/obj/c.flags: FORCE
	$(call update,$(call quote,$(C_COMPILER) $(CXX) $(C_FLAGS) $(LDFLAGS) $(WARNINGS)))

objects = $(foreach file,$(1),$(if $(filter $(file),$(CUDA_SOURCES)),$(CUDA_BUILD),$(BUILD))/obj/$(file).o)
say = @mkdir -p $(@D); echo '  $(1) $(2)' >&2
Q = $(if $(V),,@)
COMPILE_C = $(CC) $(C_FLAGS) $(WARNINGS) $(INCLUDES) $(EXTRA) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.c.o: %.c $(BUILD)/obj/c.flags
	$(call say,cc,$<)
	$(Q)$(COMPILE_C)

$(BUILD)/obj/%.cpp.o: %.cpp $(BUILD)/obj/c.flags
	$(call say,c++,$<)
	$(Q)$(CXX) -std=c++17 $(CFLAGS) $(filter-out -Wstrict-prototypes,$(WARNINGS)) -I. $(EXTRA) \
	  -MMD -MP -c $< -o $@

# Another host may be starting the old program just then.
define link
$(call say,link,$@)
$(Q)$(CC) $(C_FLAGS) $(LDFLAGS) $(filter %.o,$^) $(1) -lm -o $@.new && mv -f $@.new $@
endef
