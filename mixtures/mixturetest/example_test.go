package mixturetest_test

import (
	"errors"
	"fmt"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/mixtures/mixturetest"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
)

// turns is a mixture whose sources take turns, each read in order.
type turns struct {
	run     *runs.Run
	sources []mixtures.Source
}

var errNegative = errors.New("the position is negative")

func (m turns) Run() *runs.Run { return m.run }

func (m turns) Sources() []mixtures.Source { return m.sources }

func (m turns) At(position int64) (mixtures.Draw, error) {
	if position < 0 {
		return mixtures.Draw{}, errNegative
	}
	n := int64(len(m.sources))
	source := int(position % n)
	return mixtures.Draw{Source: source, Index: position / n % m.sources[source].Samples}, nil
}

func (m turns) Counts(position int64) ([]int64, error) {
	if position < 0 {
		return nil, errNegative
	}
	n := int64(len(m.sources))
	counts := make([]int64, n)
	for i := range n {
		counts[i] = (position + n - 1 - i) / n
	}
	return counts, nil
}

func newTurns() (turns, error) {
	run, err := runs.Registry.Build(registry.Default(), "run.v1", map[string]any{"steps": 100, "batch_size": 6})
	return turns{run, []mixtures.Source{{Name: "code", Samples: 7}, {Name: "web", Samples: 1000}}}, err
}

func ExampleCheck() {
	err := mixturetest.Check(func() (mixtures.Mixture, error) { return newTurns() })
	fmt.Println(err)
	// Output: <nil>
}
