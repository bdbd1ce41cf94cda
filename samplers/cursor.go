package samplers

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/statejson"
)

// Cursor hands one rank its batches, epoch after epoch. It is [registry.Stateful]:
// the state is the same on all ranks, and restores on any number of them.
// It is for one goroutine.
//
// It counts a batch as done once it is handed out, so save it when the batches taken have been trained on.
type Cursor struct {
	prepared *Prepared
	at       Position
	plan     *Plan
	taken    int
	// epochDigest is computed when the cursor is first saved or restored in an epoch.
	epochDigest func() string
}

// Cursor returns a cursor at the start of epoch 0.
func (p *Prepared) Cursor(rank, worldSize int) (*Cursor, error) {
	return p.cursorAt(Position{Rank: rank, WorldSize: worldSize})
}

func (p *Prepared) cursorAt(at Position) (*Cursor, error) {
	plan, whole, err := p.plan(at)
	if err != nil {
		return nil, err
	}
	return &Cursor{prepared: p, at: at, plan: plan, epochDigest: sync.OnceValue(whole.digest)}, nil
}

// Epoch returns the number of the current epoch.
func (c *Cursor) Epoch() int { return c.at.Epoch }

// Remaining returns how many batches the current epoch has left.
func (c *Cursor) Remaining() int { return c.plan.Len() - c.taken }

// Next returns the next batch, or false at the end of the epoch.
func (c *Cursor) Next() (batch []int, ok bool) {
	if c.Remaining() == 0 {
		return nil, false
	}
	c.taken++
	return c.plan.Batch(c.taken - 1), true
}

// NextEpoch moves to the start of the next epoch.
func (c *Cursor) NextEpoch() error {
	next, err := c.prepared.cursorAt(Position{Epoch: c.at.Epoch + 1, Rank: c.at.Rank, WorldSize: c.at.WorldSize})
	if err == nil {
		*c = *next
	}
	return err
}

type cursorState struct {
	Epoch   int    `json:"epoch"`
	Legs    []Leg  `json:"legs"`
	Data    string `json:"data"`
	Sampler string `json:"sampler"`
	Batches string `json:"batches"`
}

// SaveState returns the cursor's position as JSON, with digests of the data, the sampler's parameters and the epoch's batches.
func (c *Cursor) SaveState() ([]byte, error) {
	legs := slices.Clone(c.at.Done)
	switch last := len(legs) - 1; {
	case last >= 0 && legs[last].WorldSize == c.at.WorldSize:
		legs[last].Batches += c.taken
	case last < 0 || c.taken > 0:
		legs = append(legs, Leg{c.at.WorldSize, c.taken})
	}
	return json.Marshal(cursorState{c.at.Epoch, legs, c.prepared.dataDigest(), paramsDigest(c.prepared.sampler), c.epochDigest()})
}

// PrepareRestore checks a saved position, and refuses that of other data or
// another sampler. Calling commit moves the cursor there, with its own rank and world size.
func (c *Cursor) PrepareRestore(state []byte) (commit func(), err error) {
	var saved cursorState
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	switch {
	case saved.Data != c.prepared.dataDigest():
		return nil, errors.New("the cursor was saved on other data")
	case saved.Sampler != paramsDigest(c.prepared.sampler):
		return nil, errors.New("the cursor was saved with another sampler, or other parameters")
	}
	at := Position{Epoch: saved.Epoch, Rank: c.at.Rank, WorldSize: c.at.WorldSize, Done: saved.Legs}
	restored, err := c.prepared.cursorAt(at)
	if err != nil {
		return nil, err
	}
	if saved.Batches != restored.epochDigest() {
		return nil, errors.New("the cursor was saved with a sampler that gave other batches")
	}
	if len(at.Done) == 1 && at.Done[0].Batches == 0 { // An epoch that has not begun is laid out for the new ranks.
		at.Done = nil
		if restored, err = c.prepared.cursorAt(at); err != nil {
			return nil, err
		}
	}
	return func() { *c = *restored }, nil
}
