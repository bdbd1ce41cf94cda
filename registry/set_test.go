package registry_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
)

func TestLookupDescribesAnEntry(t *testing.T) {
	set := new(registry.Set)
	add[struct {
		Rate  float64 `validate:"finite,gt=0" doc:"How fast."`
		Mode  string  `default:"min"`
		Inner []part  `toml:"inner,optional"`
		Table *number
	}](set, "x.v1", registry.Pure(), registry.Deprecated("x.v2"), registry.Example("rate = 1"))
	entry, err := set.Lookup("parts", "x.v1")
	require.NoError(t, err)
	assert.Regexp(t, `^register_test.go:\d+$`, entry.Position)
	assert.Equal(t, registry.Entry{
		Registry: "parts", Name: "x.v1", Doc: "A part.", Pure: true, ReplacedBy: "x.v2", Example: "rate = 1",
		Package: "github.com/regimen/regimen/registry_test", Position: entry.Position,
		Params: []registry.Param{
			{Name: "rate", Type: "float", Doc: "How fast.", Required: true, Validate: "finite,gt=0", Constraint: "greater than 0"},
			{Name: "mode", Type: "string", Default: `"min"`},
			{Name: "inner", Type: "[]@parts"},
			{Name: "table", Type: "table", Fields: []registry.Param{{Name: "value", Type: "float", Required: true}}},
		},
	}, entry)
	assert.Equal(t, map[string]string{"parts": "For tests."}, set.Registries())
}

func TestLookupSuggests(t *testing.T) {
	set := registry.Default().Clone()
	add[number](set, "number.v1")
	add[number](set, "number.v2")
	for _, c := range []struct{ registry, name, want string }{
		{"prats", "number.v1", `did you mean "@parts"?`},
		{"optimizers", "number.v1", "may not import that plugin"},
		{"parts", "nubmer.v1", `did you mean "number.v1" or "number.v2"?`},
		{"parts", "number", `the versions that exist: "number.v1" and "number.v2"`},
		{"parts", "number.v3", "the versions that exist"},
		{"parts", "plateau.v1", `is in "@schedules"`},
		{"parts", "acme.gadget.v1", "may not import that plugin"},
	} {
		_, err := set.Lookup(c.registry, c.name)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := parts.Build(set, "nubmer.v1", nil)
	assert.ErrorContains(t, err, "did you mean")
}

func names(set *registry.Set) (names []string) {
	for _, entry := range set.Entries() {
		names = append(names, entry.Name)
	}
	return names
}

func TestClonesGoTheirOwnWay(t *testing.T) {
	empty := new(registry.Set)
	first := empty.Clone()
	add[number](first, "b.v1")
	second := first.Clone()
	add[number](first, "c.v1")
	add[number](second, "a.v1")
	assert.Empty(t, empty.Registries())
	assert.Equal(t, []string{"b.v1", "c.v1"}, names(first))
	assert.Equal(t, []string{"a.v1", "b.v1"}, names(second))
	assert.NotContains(t, registry.Default().Registries(), "parts")
}

func TestIdentifyNeedsOneEntryOfTheType(t *testing.T) {
	set := new(registry.Set)
	add[number](set, "a.v1")
	for _, object := range []any{echo{number{2}}, echo{&number{2}}} {
		entry, params, ok := set.Identify(object)
		require.True(t, ok)
		assert.Equal(t, "a.v1", entry.Name)
		assert.Equal(t, map[string]any{"value": 2.0}, params)
	}
	add[number](set, "b.v1")
	for _, object := range []any{echo{number{2}}, nil, 2, echo{}, echo{2}, echo{(*number)(nil)}, echo{evenParams{}}} {
		_, _, ok := set.Identify(object)
		assert.False(t, ok, "%#v", object)
	}
}

func TestASetIsSafeForConcurrentUse(t *testing.T) {
	set := new(registry.Set)
	add[number](set, "number.v1")
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			name := fmt.Sprintf("x.v%d", i)
			add[everything](set, name)
			_, err := parts.Build(set, name, map[string]any{"inner": i + 1})
			assert.NoError(t, err)
			assert.Contains(t, names(set.Clone()), name)
		})
	}
	group.Wait()
	assert.Len(t, set.Entries(), 17)
}
