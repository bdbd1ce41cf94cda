package registry_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/registry"
)

// module is a component that tells its parameters, which can hold other components in every way.
type module struct{ params moduleParams }

type moduleParams struct {
	Name   string
	Inner  fmt.Stringer
	List   []fmt.Stringer
	ByName map[string]fmt.Stringer
	Nested *struct{ Inner fmt.Stringer }
}

func newModule(name string, inner ...fmt.Stringer) *module {
	return &module{moduleParams{Name: name, List: inner}}
}

func (m *module) Params() any    { return m.params }
func (m *module) String() string { return m.params.Name }

// sealed holds a component, but does not tell its parameters.
type sealed struct{ fmt.Stringer }

// counter stands for a component with state.
type counter struct{ registry.Stateful }

func (counter) String() string { return "counter" }

func ExampleWalk() {
	embedding := newModule("embedding")
	model := newModule("model", newModule("encoder", embedding), newModule("decoder", embedding))
	for part := range registry.Walk(model) {
		fmt.Println(part)
	}
	// Output:
	// model
	// encoder
	// embedding
	// decoder
}

func ExampleHasState() {
	fmt.Println(registry.HasState(newModule("model", newModule("encoder"))))
	fmt.Println(registry.HasState(newModule("model", newModule("encoder", counter{}))))
	// Output:
	// false
	// true
}

func TestWalkFindsComponentsWhereverParametersHoldThem(t *testing.T) {
	root := &module{moduleParams{
		Name:   "root",
		Inner:  newModule("a"),
		List:   []fmt.Stringer{nil, newModule("b")},
		ByName: map[string]fmt.Stringer{"z": newModule("e"), "x": newModule("c"), "y": newModule("d")},
		Nested: &struct{ Inner fmt.Stringer }{sealed{newModule("f", newModule("hidden"))}},
	}}
	assert.Equal(t, "[root a b c d e f]", fmt.Sprint(slices.Collect(registry.Walk(root))))
	assert.Empty(t, slices.Collect(registry.Walk(nil)))
}

func TestWalkYieldsASharedComponentOnce(t *testing.T) {
	top := newModule("bottom")
	for range 80 {
		top = newModule("pair", top, top)
	}
	walk := registry.Walk(top)
	assert.Len(t, slices.Collect(walk), 81)
	assert.Len(t, slices.Collect(walk), 81, "a second pass starts afresh")
}

func TestWalkStopsWhenTheLoopDoes(t *testing.T) {
	var names []string
	for part := range registry.Walk(newModule("root", newModule("a", newModule("b")), newModule("c"))) {
		names = append(names, fmt.Sprint(part))
		if len(names) == 2 {
			break
		}
	}
	assert.Equal(t, []string{"root", "a"}, names)
}
