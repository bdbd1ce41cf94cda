// Package samplertest checks that a sampler keeps the promises that distributed runs rely on.
package samplertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/samplers"
)

// Check returns the first broken promise of a sampler, or nil. For several epochs and world sizes:
//
//   - two preparations give the same batches, in whatever order these are asked for;
//   - every rank has a batch at every step, and Batch appends to what it is given;
//   - every sample is used once, or is reported as dropped or repeated, with a reason;
//   - the batches have the sizes that a [samplers.FixedSize] promises;
//   - a cursor that is saved mid-epoch restores on another number of ranks.
//
// With no datasets it makes its own, whose samples have one size, from 1 to 100.
func Check(sampler samplers.Sampler, datasets ...samplers.Dataset) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the sampler panicked: %v", cause)
		}
	}()
	if len(datasets) == 0 {
		datasets = []samplers.Dataset{randomSizes(1), randomSizes(5), randomSizes(64), randomSizes(1001)}
	}
	for _, dataset := range datasets {
		sizes, err := dataset.Sizes(context.Background())
		if err != nil {
			return err
		}
		if err := checkOn(sampler, sizes); err != nil {
			return fmt.Errorf("on %d samples: %w", sizes.Len(), err)
		}
	}
	return nil
}

func randomSizes(count int) *samplers.Sizes {
	random := rng.NewOwn(0, count)
	values := make([]float64, count)
	for i := range values {
		values[i] = float64(1 + random.Below(100))
	}
	sizes, _ := samplers.NewSizes(values) // They are all valid.
	return sizes
}

func checkOn(sampler samplers.Sampler, sizes *samplers.Sizes) error {
	a, errA := sampler.Prepare(context.Background(), sizes)
	b, errB := sampler.Prepare(context.Background(), sizes)
	if errA != nil || errB != nil {
		return fmt.Errorf("it cannot be prepared: %w", cmp.Or(errA, errB))
	}
	var epochs []samplers.Epoch
	for _, worldSize := range []int{1, 2, 3, 8} {
		for _, number := range []int{0, 1, 7} {
			epochs = append(epochs, samplers.Epoch{Number: number, WorldSize: worldSize})
		}
	}
	// A resumed run has not laid out the epochs before its own, so b goes through them backwards.
	others := make([]samplers.Layout, len(epochs))
	for i, epoch := range slices.Backward(epochs) {
		layout, err := b.Layout(epoch)
		if err != nil {
			return fmt.Errorf("epoch %d on %d ranks fails: %w", epoch.Number, epoch.WorldSize, err)
		}
		others[i] = layout
	}
	for i, epoch := range epochs {
		layout, err := a.Layout(epoch)
		if err == nil {
			err = checkLayout(layout, others[i], epoch.WorldSize, sizes.Len())
		}
		if fixed, ok := sampler.(samplers.FixedSize); ok && err == nil {
			err = checkFixedSize(fixed, layout, epoch.WorldSize, sizes.Len())
		}
		if err != nil {
			return fmt.Errorf("epoch %d on %d ranks: %w", epoch.Number, epoch.WorldSize, err)
		}
	}
	return checkCursor(sampler, sizes)
}

var errNotDeterministic = errors.New("two preparations give different batches: it is not deterministic")

func checkLayout(layout, other samplers.Layout, worldSize, count int) error {
	if layout.Steps < 0 {
		return fmt.Errorf("it has %d steps", layout.Steps)
	}
	if layout.Steps != other.Steps {
		return errNotDeterministic
	}
	batches := make([][]int, layout.Steps*worldSize)
	uses := make([]int, count)
	for i := range batches {
		step, rank := i/worldSize, i%worldSize
		batches[i] = slices.Clone(layout.Batch(nil, step, rank))
		if len(batches[i]) == 0 {
			return fmt.Errorf("rank %d has no batch at step %d, so a collective would hang", rank, step)
		}
		for _, sample := range batches[i] {
			if sample < 0 || sample >= count {
				return fmt.Errorf("a batch has the sample %d, which does not exist", sample)
			}
			uses[sample]++
		}
	}
	for i, want := range slices.Backward(batches) {
		const marker = -1 // No sample has this number, and Batch must leave it in front.
		got := other.Batch([]int{marker}, i/worldSize, i%worldSize)
		switch {
		case len(got) == 0 || got[0] != marker:
			return errors.New("its Batch does not append to dst")
		case !slices.Equal(got[1:], want):
			return errNotDeterministic
		}
	}
	return checkAccounts(layout, uses)
}

// checkAccounts compares how often each sample is used with what the layout reports.
func checkAccounts(layout samplers.Layout, uses []int) error {
	reported := slices.Repeat([]int{1}, len(uses))
	for i, group := range slices.Concat(layout.Dropped, layout.Repeated) {
		isDropped := i < len(layout.Dropped)
		if group.Reason == "" {
			return errors.New("it drops or repeats samples with no reason")
		}
		for _, sample := range group.Samples {
			switch {
			case sample < 0 || sample >= len(uses):
				return fmt.Errorf("it reports the sample %d, which does not exist", sample)
			case reported[sample] == 0:
				return fmt.Errorf("sample %d is reported as dropped, and then reported again", sample)
			case isDropped:
				reported[sample]--
			default:
				reported[sample]++
			}
		}
	}
	for sample := range uses {
		if uses[sample] != reported[sample] {
			return fmt.Errorf("sample %d is used %d times, but what is reported as dropped and repeated makes that %d",
				sample, uses[sample], reported[sample])
		}
	}
	return nil
}

// checkFixedSize compares a layout with the sizes that a run counts on, without laying the epoch out.
func checkFixedSize(fixed samplers.FixedSize, layout samplers.Layout, worldSize, count int) error {
	size, dropsShort := fixed.FixedBatchSize()
	if size < 1 {
		return nil
	}
	perRank := (count + worldSize - 1) / worldSize
	steps := perRank / size
	if perRank%size != 0 && !dropsShort {
		steps++
	}
	if layout.Steps != steps {
		return fmt.Errorf("its FixedBatchSize promises %d steps, but there are %d", steps, layout.Steps)
	}
	for i := range steps * worldSize {
		step, rank := i/worldSize, i%worldSize
		if got, want := len(layout.Batch(nil, step, rank)), min(size, perRank-step*size); got != want {
			return fmt.Errorf("its FixedBatchSize promises rank %d a batch of %d at step %d, but that has %d samples", rank, want, step, got)
		}
	}
	return nil
}

func checkCursor(sampler samplers.Sampler, sizes *samplers.Sizes) error {
	newCursor := func(worldSize int) (*samplers.Prepared, *samplers.Cursor, error) {
		prepared, err := samplers.Prepare(context.Background(), sampler, sizes)
		if err != nil {
			return nil, nil, err
		}
		cursor, err := prepared.Cursor(samplers.Position{WorldSize: worldSize})
		return prepared, cursor, err
	}
	prepared, before, errBefore := newCursor(3)
	_, after, errAfter := newCursor(2)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return err
	}
	if before.Remaining() == 0 {
		return nil // An empty epoch has no middle to resume from.
	}
	before.Next()
	state, err := before.SaveState()
	if err != nil {
		return err
	}
	commit, err := after.PrepareRestore(state)
	if err != nil {
		return fmt.Errorf("a saved cursor does not restore: %w", err)
	}
	commit()
	plan, err := prepared.Plan(samplers.Position{WorldSize: 2, Done: []samplers.Leg{{WorldSize: 3, Batches: 1}}})
	if err != nil {
		return err
	}
	for _, want := range plan.All() {
		got, _ := after.Next()
		if !slices.Equal(got, want) {
			return errors.New("a restored cursor gives other batches than were owed")
		}
	}
	return nil
}
