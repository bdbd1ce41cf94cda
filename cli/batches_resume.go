package cli

import (
	"slices"

	"github.com/regimen/regimen/samplers"
)

// warnOfRankChange passes on the sampler's warning, if it has one and an earlier leg ran on another number of ranks.
func warnOfRankChange(sampler samplers.Sampler, at samplers.Position) {
	sensitive, ok := sampler.(samplers.RankSensitive)
	changed := slices.ContainsFunc(at.Done, func(leg samplers.Leg) bool { return leg.WorldSize != at.WorldSize })
	if !ok || !changed {
		return
	}
	if warning := sensitive.RankChangeWarning(); warning != "" {
		notef("warning: the number of ranks has changed: %s", warning)
	}
}
