package cli

import "slices"

// plannedMixtures returns the outermost mixtures that a run cuts into steps.
func plannedMixtures(found fileRuns, run runBlock) ([]mixtureBlock, error) {
	all, err := findMixtures(found.cfg)
	return slices.DeleteFunc(all, func(m mixtureBlock) bool { return len(found.blocks) > 1 && m.Run() != run.Run }), err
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
