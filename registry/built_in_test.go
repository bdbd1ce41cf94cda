package registry_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

func TestAUsersNameBeatsABuiltInsAndClashesWithAnotherUsers(t *testing.T) {
	set := registry.Default().Clone()
	seven := func(struct{}) (schedules.Schedule, error) {
		return schedules.ConstantV1.New(schedules.ConstantV1Params{Rate: 7})
	}
	for _, register := range []func(){
		func() { registry.Register(schedules.Registry, "constant.v1", "Mine.", seven, registry.Into(set)) },
		func() {
			registry.RegisterFunction("steps", "Mine.",
				func(struct{}) (int64, error) { return 7, nil }, registry.Into(set))
		},
	} {
		register()
		assert.Contains(t, panicOf(register), "is registered twice")
	}
	assert.Equal(t, "Mine.", (*catalog.Set)(set).Function("steps").Doc)

	rateOf := func(name string, params map[string]any) float64 {
		schedule, err := schedules.Registry.Build(set, name, params)
		require.NoError(t, err)
		rate, err := schedule.At(schedules.Progress{})
		require.NoError(t, err)
		return rate
	}
	assert.Equal(t, 7.0, rateOf("constant.v1", nil))
	assert.Equal(t, 2.0, rateOf("shift.v1", map[string]any{"by": 1, "schedule": 2}), "a number keeps its meaning")
}

// Go initializes a plugin before a built-in package that it does not import, so either may come first.
func TestTheOrderOfRegisteringDoesNotMatter(t *testing.T) {
	builtIn, user := catalog.Site{Package: "regimen/runs"}, catalog.Site{Package: "acme", Plugin: "acme"}
	builtInRuns, usersRuns := &catalog.Registry{Name: "runs", Site: builtIn}, &catalog.Registry{Name: "runs", Site: user}
	entry := func(r *catalog.Registry, name string, site catalog.Site) *catalog.Entry {
		return &catalog.Entry{Registry: r, Name: name, Site: site}
	}
	loser := entry(builtInRuns, "a.v1", builtIn)
	for _, winner := range []*catalog.Entry{entry(builtInRuns, "a.v1", user), entry(usersRuns, "b.v1", user)} {
		for _, order := range [][2]*catalog.Entry{{loser, winner}, {winner, loser}} {
			set := &catalog.Set{}
			require.NoError(t, set.Add(order[0]))
			require.NoError(t, set.Add(order[1]))
			assert.Equal(t, []*catalog.Entry{winner}, set.Entries())
		}
	}
}
