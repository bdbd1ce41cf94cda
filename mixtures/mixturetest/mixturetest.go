// Package mixturetest checks that a mixture keeps the promises that distributed runs rely on.
package mixturetest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
)

// Check returns the first broken promise of a mixture, or nil. Each call of build must give a new instance of the same mixture.
// It looks at the stream's start, at the run's middle and end, and at position 10¹²:
//
//   - the run has a batch size, and the sources have samples and are sorted by name;
//   - a negative position is an error, and every other draws a sample that exists;
//   - two instances give the same draws, in any order and to several goroutines at once;
//   - Counts agrees with the draws;
//   - no sample comes twice in one pass over its source;
//   - a saved cursor restores on another instance and another number of ranks.
//
// It cannot know what shares the mixture means to give, so test those yourself.
func Check(build func() (mixtures.Mixture, error)) error {
	return withoutPanic(func() error {
		a, errA := build()
		b, errB := build()
		if err := cmp.Or(errA, errB); err != nil {
			return fmt.Errorf("it cannot be built: %w", err)
		}
		return check(a, b)
	})
}

func withoutPanic(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the mixture panicked: %v", cause)
		}
	}()
	return call()
}

// window is the number of draws that are checked at each place in the stream.
const window = 5000

func check(a, b mixtures.Mixture) error {
	run := a.Run()
	if run == nil || !run.Knows(runs.Samples) {
		return errors.New("it needs a run that has a batch size")
	}
	if err := checkSources(a.Sources(), b.Sources()); err != nil {
		return err
	}
	if _, err := a.At(-1); err == nil {
		return errors.New("its At accepts a negative position")
	}
	if _, err := a.Counts(-1); err == nil {
		return errors.New("its Counts accepts a negative position")
	}
	end, err := run.Samples(run.Steps())
	if err != nil {
		return err
	}
	for _, start := range []int64{0, end / 2, max(0, end-window), 1e12} {
		draws, err := walk(a, start)
		if err != nil {
			return err
		}
		if err := checkSame(b, start, draws); err != nil {
			return err
		}
	}
	return checkCursor(a, b, run.Steps()/2)
}

func checkSources(sources, others []mixtures.Source) error {
	if len(sources) == 0 {
		return errors.New("it has no sources")
	}
	if !slices.Equal(sources, others) {
		return errors.New("two instances have different sources")
	}
	for i, source := range sources {
		if source.Samples < 1 {
			return fmt.Errorf("the source %q has %d samples", source.Name, source.Samples)
		}
		if i > 0 && sources[i-1].Name >= source.Name {
			return fmt.Errorf("the sources are not sorted by name, each once: %q comes before %q", sources[i-1].Name, source.Name)
		}
	}
	return nil
}

// walk returns the draws of a window, having checked them against the counts and the passes.
func walk(m mixtures.Mixture, start int64) ([]mixtures.Draw, error) {
	sources := m.Sources()
	counts, err := countsAt(m, start)
	if err != nil {
		return nil, err
	}
	type use struct {
		draw mixtures.Draw
		pass int64
	}
	used := map[use]bool{}
	var draws []mixtures.Draw
	for position := start; position < start+window; position++ {
		draw, err := m.At(position)
		if err != nil {
			return nil, fmt.Errorf("at position %d: %w", position, err)
		}
		if draw.Source < 0 || draw.Source >= len(sources) || draw.Index < 0 || draw.Index >= sources[draw.Source].Samples {
			return nil, fmt.Errorf("position %d draws %+v, which does not exist", position, draw)
		}
		source := sources[draw.Source]
		this := use{draw, counts[draw.Source] / source.Samples}
		if used[this] {
			return nil, fmt.Errorf("position %d draws sample %d of %q a second time in pass %d", position, draw.Index, source.Name, this.pass)
		}
		used[this] = true
		draws = append(draws, draw)

		counts[draw.Source]++
		told, err := countsAt(m, position+1)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(told, counts) {
			return nil, fmt.Errorf("the counts before position %d are %v, but the draws make them %v", position+1, told, counts)
		}
	}
	return draws, nil
}

// countsAt returns a copy of the counts, which must have one for each source and add up to the position.
func countsAt(m mixtures.Mixture, position int64) ([]int64, error) {
	counts, err := m.Counts(position)
	if err != nil {
		return nil, fmt.Errorf("the counts before position %d: %w", position, err)
	}
	var sum int64
	for _, count := range counts {
		sum += count
	}
	if len(counts) != len(m.Sources()) || sum != position {
		return nil, fmt.Errorf("the counts before position %d are %v, but must be one for each source and add up to the position", position, counts)
	}
	return slices.Clone(counts), nil
}

// checkSame asks for a window's draws backwards, since a resumed run has not seen those before its own.
func checkSame(m mixtures.Mixture, start int64, want []mixtures.Draw) error {
	compare := func() error {
		for i, wanted := range slices.Backward(want) {
			position := start + int64(i)
			if draw, err := m.At(position); err != nil || draw != wanted {
				return errors.Join(fmt.Errorf("two instances differ at position %d: %+v and %+v", position, wanted, draw), err)
			}
		}
		return nil
	}
	errs := make([]error, 4)
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() { errs[i] = withoutPanic(compare) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

func checkCursor(a, b mixtures.Mixture, step int64) error {
	saving, errA := mixtures.NewCursor(a, 2, 3)
	restoring, errB := mixtures.NewCursor(b, 1, 2)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	if err := saving.MoveTo(step); err != nil {
		return err
	}
	state, err := saving.SaveState()
	if err != nil {
		return fmt.Errorf("a cursor cannot be saved at step %d: %w", step, err)
	}
	if _, err := restoring.PrepareRestore(state); err != nil {
		return fmt.Errorf("a cursor that was saved at step %d does not restore: %w", step, err)
	}
	return nil
}
