package samplers

import (
	"encoding/json"
	"errors"
	"fmt"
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

// Cursor returns a cursor at the first batch of [Prepared.Plan] for the same position.
func (p *Prepared) Cursor(at Position) (*Cursor, error) {
	at.Done = slices.Clone(at.Done)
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
	next, err := c.prepared.Cursor(Position{Epoch: c.at.Epoch + 1, Rank: c.at.Rank, WorldSize: c.at.WorldSize})
	if err != nil {
		return err
	}
	*c = *next
	return nil
}

type cursorState struct {
	Epoch   int       `json:"epoch"`
	Legs    savedLegs `json:"legs"`
	Data    string    `json:"data"`
	Sampler string    `json:"sampler"`
	Batches string    `json:"batches"`
}

// savedLegs are read as strictly as the rest of the state, so that a count that is missing does not pass for 0.
type savedLegs []Leg

func (l *savedLegs) UnmarshalJSON(data []byte) error {
	var legs []json.RawMessage
	if err := json.Unmarshal(data, &legs); err != nil {
		return err
	}
	*l = make(savedLegs, len(legs))
	for i, leg := range legs {
		if statejson.Decode(leg, &(*l)[i]) != nil {
			return fmt.Errorf("leg %d is not a world size and a count of batches", i+1)
		}
	}
	return nil
}

// SaveState returns the cursor's position as JSON, with digests
// of the data, the sampler's parameters and the epoch's batches.
func (c *Cursor) SaveState() ([]byte, error) {
	legs := slices.Clone(c.at.Done)
	last := len(legs) - 1
	switch {
	case last >= 0 && legs[last].WorldSize == c.at.WorldSize:
		legs[last].Batches += c.taken
	case last < 0 || c.taken > 0:
		legs = append(legs, Leg{WorldSize: c.at.WorldSize, Batches: c.taken})
	}
	return json.Marshal(cursorState{
		Epoch:   c.at.Epoch,
		Legs:    legs,
		Data:    c.prepared.dataDigest(),
		Sampler: paramsDigest(c.prepared.sampler),
		Batches: c.epochDigest(),
	})
}

// PrepareRestore checks a saved position, and refuses that of other data or
// another sampler. Calling commit moves the cursor there, with its own rank and world size.
func (c *Cursor) PrepareRestore(state []byte) (commit func(), err error) {
	var saved cursorState
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	switch {
	case len(saved.Legs) == 0:
		return nil, errors.New("the state is damaged: it has no legs")
	case saved.Data != c.prepared.dataDigest():
		return nil, errors.New("the cursor was saved on other data")
	case saved.Sampler != paramsDigest(c.prepared.sampler):
		return nil, errors.New("the cursor was saved with another sampler, or other parameters")
	}
	at := Position{Epoch: saved.Epoch, Rank: c.at.Rank, WorldSize: c.at.WorldSize, Done: saved.Legs}
	restored, err := c.prepared.Cursor(at)
	if err != nil {
		return nil, err
	}
	if saved.Batches != restored.epochDigest() {
		return nil, errors.New("the cursor was saved with a sampler that gave other batches")
	}
	return func() { *c = *restored }, nil
}
