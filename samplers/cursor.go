package samplers

import (
	"fmt"
	"slices"
	"sync"

	"github.com/regimen/regimen/registry"
)

// Cursor hands one rank its batches, epoch after epoch. It is [registry.Stateful]:
// the state is the same on all ranks, and restores on any number of them.
// It is for one goroutine.
//
// It counts a batch as done once it is handed out, so save it when the batches taken have been trained on.
// A loader that fetches ahead can first go back with [Cursor.MoveTo].
type Cursor struct {
	prepared *Prepared
	place
	mayRebatch bool
	// components is where the epoch's earlier samplers are looked up. Nil stands for the default set.
	components *registry.Set
}

// place is where a cursor stands. A new epoch or a restored state replaces it as a whole.
type place struct {
	// earlier are the epoch's phases under other samplers. The legs of at are those of the current sampler.
	earlier []phase
	at      Position
	plan    *Plan
	// takenBefore counts the batches of all earlier legs, and taken those of the plan.
	takenBefore, taken int
	// epochDigest is computed when the cursor is first saved or restored in an epoch.
	epochDigest func() string
}

// Cursor returns a cursor at the first batch of [Prepared.Plan] for the same position.
func (p *Prepared) Cursor(at Position) (*Cursor, error) {
	start, err := p.place(at, nil)
	if err != nil {
		return nil, err
	}
	return &Cursor{prepared: p, place: start}, nil
}

// place returns the start of a plan. From is nil unless other samplers began the epoch.
func (p *Prepared) place(at Position, from *handover) (place, error) {
	at.Done = slices.Clone(at.Done)
	plan, whole, err := p.plan(at, from)
	if err != nil {
		return place{}, err
	}
	start := place{at: at, plan: plan, takenBefore: countBatches(at.Done), epochDigest: sync.OnceValue(whole.digest)}
	if from != nil {
		start.takenBefore += from.taken
	}
	return start, nil
}

func countBatches(legs []Leg) (count int) {
	for _, leg := range legs {
		count += leg.Batches
	}
	return count
}

// Epoch returns the number of the current epoch.
func (c *Cursor) Epoch() int { return c.at.Epoch }

// Taken returns how many batches a rank has taken in the current epoch, over all its legs and samplers.
func (c *Cursor) Taken() int { return c.takenBefore + c.taken }

// Remaining returns how many batches the current epoch has left.
func (c *Cursor) Remaining() int { return c.plan.Len() - c.taken }

// Dropped returns the samples that no rank sees in the current epoch, and why.
func (c *Cursor) Dropped() []Group { return c.plan.Dropped() }

// Next returns the next batch, or false at the end of the epoch.
func (c *Cursor) Next() (batch []int, ok bool) {
	if c.Remaining() == 0 {
		return nil, false
	}
	c.taken++
	return c.plan.Batch(c.taken - 1), true
}

// MoveTo moves the cursor, in constant time, to where [Cursor.Taken] returns taken. It can go back as
// far as the place where the cursor began this epoch or was restored, and forward to the epoch's end.
//
// A loader that has fetched ahead moves back to the batches that were trained on, saves, and moves forward again.
func (c *Cursor) MoveTo(taken int) error {
	end := c.takenBefore + c.plan.Len()
	if taken < c.takenBefore || taken > end {
		return fmt.Errorf("the cursor can move to between %d and %d batches taken, but not to %d", c.takenBefore, end, taken)
	}
	c.taken = taken - c.takenBefore
	return nil
}

// NextPosition returns the start of the next epoch, with the count of batches that a [BatchCounter] goes on from.
func (c *Cursor) NextPosition() (Position, error) {
	next := Position{Epoch: c.at.Epoch + 1, Rank: c.at.Rank, WorldSize: c.at.WorldSize, NoRepeats: c.at.NoRepeats}
	counter, ok := c.prepared.planner.(BatchCounter)
	if !ok {
		return next, nil
	}
	// The epoch was laid out for the ranks of its first leg.
	epoch := Epoch{Number: c.at.Epoch, WorldSize: c.at.WorldSize, BatchesBefore: c.at.BatchesBefore}
	if len(c.earlier) > 0 {
		epoch.WorldSize = c.earlier[0].Legs[0].WorldSize
	} else if len(c.at.Done) > 0 {
		epoch.WorldSize = c.at.Done[0].WorldSize
	}
	before, matters, err := counter.BatchesBefore(epoch)
	if matters {
		next.BatchesBefore = before + int64(c.takenBefore+c.plan.layout.Steps)
	}
	return next, err
}

// NextEpoch moves to the start of the next epoch.
func (c *Cursor) NextEpoch() error {
	at, err := c.NextPosition()
	if err != nil {
		return err
	}
	next, err := c.prepared.place(at, nil)
	if err != nil {
		return err
	}
	c.place = next
	return nil
}

// AllowRebatch lets the cursor restore a state that was saved with another sampler, or with other parameters.
// The cursor then batches what the epoch still owes by its own sampler, and delivers each of those samples once.
// That holds even with drop_last. Only samples that are too large for the new sampler stay out; see [SizeLimited].
//
// To learn what is owed, the cursor builds the old sampler again from the parameters in the state. The old sampler
// must be [registry.Described] and registered in set. A nil set means [registry.Default]. Later states of the same
// epoch restore without this call, unless it takes a set of your own to find the old sampler.
//
// A state that was saved on as many samples of [EqualSizes] restores in the same way.
func (c *Cursor) AllowRebatch(set *registry.Set) {
	c.mayRebatch = true
	c.components = set
}
