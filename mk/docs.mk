# The generated parts of the documentation, and the age of the results behind them.

.PHONY: docs stale stale-notice
docs: $(BUILD)/sombench
	$(BUILD)/sombench help keys >docs/keys.md
	$(BUILD)/sombench report --refresh README.md $(wildcard docs/*.md)

STORED_RESULTS = $(filter-out results/local,$(patsubst %/run.json,%,$(wildcard results/*/run.json)))
stale: $(BUILD)/sombench
	@$< report --stale $(STORED_RESULTS)

# Exit code 1 says that some are stale. Any other still fails.
stale-notice: $(BUILD)/sombench
	@$< report --stale --summary $(STORED_RESULTS) || \
	  { [ $$? -eq 1 ] && echo 'notice: "make stale" gives the commands that measure them again'; }
