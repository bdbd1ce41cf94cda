package registry_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
)

func TestAValueIsSpeltAsTOML(t *testing.T) {
	for want, value := range map[string]registry.Value{
		"3":         registry.ValueOf(3),
		"-4":        registry.ValueOf(int64(-4)),
		"3.0":       registry.ValueOf(3.0),
		"true":      registry.ValueOf(true),
		`"${rate}"`: registry.ValueOf("${rate}"),
		`"${null}"`: {},
	} {
		assert.Equal(t, want, value.String())
	}
	assert.Equal(t, registry.ValueOf(int64(3)), registry.ValueOf(3))
}

func TestAValueOffersItsStringAndNothingElse(t *testing.T) {
	value := reflect.TypeFor[registry.Value]()
	assert.False(t, value.Comparable(), "== would compare where the values came from")
	assert.Equal(t, 1, reflect.PointerTo(value).NumMethod())
	for field := range value.Fields() {
		assert.False(t, field.IsExported(), field.Name)
	}
}

func TestAValueSurvivesBuildingFromGo(t *testing.T) {
	type params struct {
		One      registry.Value
		Optional *registry.Value
		Many     []registry.Value
		Named    map[string]registry.Value
	}
	type holder struct{ params params }
	component := registry.Register(registry.New[holder]("value_holders", "Holders."), "holder.v1", "Holds values.",
		func(p params) (holder, error) { return holder{p}, nil }, registry.Into(registry.Default().Clone()))

	given := params{
		One:      registry.ValueOf(1),
		Optional: new(registry.ValueOf("${x}")),
		Many:     []registry.Value{registry.ValueOf(0.5), {}},
		Named:    map[string]registry.Value{"a": registry.ValueOf(false)},
	}
	built, err := component.New(given)
	require.NoError(t, err)
	assert.Equal(t, given, built.params)
}
