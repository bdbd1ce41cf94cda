package cli

import (
	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
)

// plannedMixtures returns the outermost mixtures that a run cuts into steps.
func plannedMixtures(found fileRuns, run runBlock) (planned []mixtureBlock, _ error) {
	all, err := findMixtures(found.cfg)
	if err != nil || len(found.blocks) < 2 {
		return all, err
	}
	for _, mixture := range all {
		// Only within one graph is a shared run the same object everywhere.
		var chosen *runs.Run
		var rebuilt mixtures.Mixture
		if _, err := found.cfg.ResolveEach(map[string]any{run.path: &chosen, mixture.path: &rebuilt}); err != nil {
			return nil, err
		}
		if rebuilt.Run() == chosen {
			planned = append(planned, mixture)
		}
	}
	return planned, nil
}

// plannedSources returns what the steps before end take from each source.
// Two mixtures may have sources of one name, so with several mixtures a name starts with its block's path.
func plannedSources(planned []mixtureBlock, end int64) (sources []sourceUse, _ error) {
	for _, mixture := range planned {
		uses, err := mixture.useBetween(0, end)
		if err != nil {
			return nil, err
		}
		for _, use := range uses {
			if len(planned) > 1 {
				use.Name = blockName(mixture.path) + ": " + use.Name
			}
			sources = append(sources, use)
		}
	}
	return sources, nil
}
