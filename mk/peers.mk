# `make peers` installs other people's SOM packages from PyPI into build/peers (docs/peers.md).

PEERS = $(BUILD)/peers
PEERS_PYTHON ?= python3
PEERS_PIP = $(PEERS)/bin/python -I -m pip --quiet --disable-pip-version-check
# CuPy has a package for each major release of CUDA.
PEERS_CUPY = $(if $(HAVE_cuda),cupy-cuda$(shell $(NVCC) --version | sed -n 's/.*release \([0-9]*\).*/\1/p')x==14.2.0)

SOMOCLU_VERSION = 1.7.6
SOMOCLU_ARCHIVE ?= $(PEERS)/somoclu-$(SOMOCLU_VERSION).tar.gz
SOMOCLU_SOURCES = $(PEERS)/somoclu-$(SOMOCLU_VERSION)/somoclu/src
# What its own configure script chooses. Its Python package is built with less.
SOMOCLU_FLAGS = -O3 -ffast-math -march=native -fopenmp

.PHONY: peers
peers: $(PEERS)/installed $(PEERS)/libsomoclu.so

$(PEERS)/installed: peers/requirements.txt
	@$(PEERS_PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo 'the peers need Python 3.11 or later; name one in PEERS_PYTHON' >&2; exit 1; }
	$(PEERS_PYTHON) -m venv $(PEERS)
	$(PEERS_PIP) install -r $< $(PEERS_CUPY)
	@touch $@

$(PEERS)/somoclu-$(SOMOCLU_VERSION).tar.gz: | $(PEERS)/installed
	$(PEERS_PIP) install wheel
	$(PEERS_PIP) download --no-deps --no-binary somoclu --no-build-isolation --dest $(PEERS) \
	  somoclu==$(SOMOCLU_VERSION)

$(PEERS)/libsomoclu.so: peers/somoclu_bridge.cpp $(SOMOCLU_ARCHIVE)
	$(call say,c++,$@)
	$(Q)mkdir -p $(PEERS) && tar -xzf $(SOMOCLU_ARCHIVE) -C $(PEERS)
	$(Q)$(CXX) $(SOMOCLU_FLAGS) -fPIC -fno-semantic-interposition -shared -I$(SOMOCLU_SOURCES) \
	  -DSOMOCLU_BUILD="\"$(SOMOCLU_VERSION)|$$($(CXX) --version | head -n 1)|$(SOMOCLU_FLAGS)\"" \
	  $< $(SOMOCLU_SOURCES)/*.cpp -o $@
