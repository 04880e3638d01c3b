# Hashes of the code that can change a measurement (docs/results-format.md). $(BUILD)/sources.txt
# has a line for each variant and peer, by which reports tell that a stored cell is stale.

CODE_TYPES = %.c %.h %.cu %.cuh %.cpp %.cl %.frag %.vert %.mk %.py
code_of = $(patsubst %,$(BUILD)/obj/%.code,$(filter $(CODE_TYPES),$(1)))
hash_of = $$(cat $(1) | sha256sum | cut -c1-16)

# A descriptor's help and its list of tests are no part of what runs.
$(BUILD)/obj/%.code: % mk/code.awk
	@mkdir -p $(@D)
	@LC_ALL=C awk -v hashes=$(if $(filter %.mk %.py,$<),1,0) -f mk/code.awk $< >$@
	@LC_ALL=C sed -E -i 's/\.(help|about|tested_with|tested_under) = ("[^"]*" ?)+,? ?//g' $@

# The commands that compile and link. What their variables hold is in a cell's `flags`.
$(BUILD)/obj/recipes.code: mk/toolchains.mk mk/cuda.mk
	@mkdir -p $(@D)
	@grep -hE '\$$\((C_FLAGS|CFLAGS|RUN_NVCC)\) ' $^ | grep -v 'call update' >$@

variant_code = $(BUILD)/obj/recipes.code $(call code_of,impl/som.h impl/registry/descriptors.c \
  $(call files_in,$(filter-out registry,$(call with_used,$(1) worker))))
peer_code = $(call code_of,peers/session.py peers/job.py $(sort $(wildcard peers/$(1)_*)) \
  $(if $(filter $(1),lloyd superkmeans faiss $(FLASH_ADAPTERS)),peers/kmeans.py) \
  $(if $(filter $(1),fastersom $(FLASH_ADAPTERS)),peers/on_torch.py peers/tuning.py) \
  $(if $(filter $(1),$(FLASH_ADAPTERS)),peers/flash.py))
FLASH_ADAPTERS = flashlib flashkmeans
# Each peer's name, and the start of its adapter's files.
PEER_ADAPTERS = fastersom:fastersom xpysom:xpysom somoclu:somoclu sklearn-lloyd:lloyd \
  superkmeans:superkmeans faiss:faiss flashlib:flashlib flash-kmeans:flashkmeans
PEER_NAMES = $(foreach pair,$(PEER_ADAPTERS),$(firstword $(subst :, ,$(pair))))
adapter_code = $(call peer_code,$(call value_for,$(1),$(PEER_ADAPTERS)))

# The harness's own part in a measurement: how a run is sized, made, timed and checked.
METHOD_CODE = $(call code_of,$(sort $(wildcard harness/verify/*) \
  $(wildcard $(patsubst %,harness/run/%.[ch],audit budget common_qe settle training trial verified))))
# Apart, so that a change here leaves alone the cells that have no energy.
ENERGY_CODE = $(call code_of,$(wildcard $(patsubst %,harness/run/%.[ch],energy rapl)))
$(BUILD)/obj/method.h: FORCE $(METHOD_CODE) $(ENERGY_CODE)
	$(call update,"#define SOMBENCH_METHOD \"$(call hash_of,$(METHOD_CODE))\"" \
	  "#define SOMBENCH_ENERGY_METHOD \"$(call hash_of,$(ENERGY_CODE))\"")

$(BUILD)/sources.txt: FORCE $(foreach name,$(VARIANTS),$(call variant_code,$(name))) \
  $(foreach name,$(PEER_NAMES),$(call adapter_code,$(name)))
	$(call update,\
	  $(foreach name,$(VARIANTS),"$(subst _,-,$(name)) $(call hash_of,$(call variant_code,$(name)))") \
	  $(foreach name,$(PEER_NAMES),"$(name) $(call hash_of,$(call adapter_code,$(name)))"))
