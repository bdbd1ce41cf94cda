package samplers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/registry"
)

// ErrOtherSampler is wrapped by the error of a cursor that refuses a state
// because its sampler has changed, and [Cursor.AllowRebatch] was not called.
var ErrOtherSampler = errors.New("the cursor was saved with another sampler, or other parameters")

var (
	errOtherBatches = errors.New("the cursor was saved with a sampler that gave other batches")
	errOtherData    = errors.New("the cursor was saved on other data")
)

// cursorState has the fields of the epoch's last phase among its own.
type cursorState struct {
	Epoch         int       `json:"epoch"`
	Legs          savedLegs `json:"legs"`
	Data          string    `json:"data"`
	Sampler       string    `json:"sampler"`
	Batches       string    `json:"batches"`
	Recipe        recipe    `json:"params,omitzero"`
	Earlier       []phase   `json:"earlier,omitempty"`
	BatchesBefore int64     `json:"batches_before,omitzero"`
}

// phase is the legs of an epoch that ran with one sampler. Sampler and Batches are digests.
type phase struct {
	Legs    savedLegs `json:"legs"`
	Sampler string    `json:"sampler"`
	Batches string    `json:"batches"`
	Recipe  recipe    `json:"params"`
	// EqualSizes is set if the sampler had not been given the sizes yet.
	EqualSizes bool `json:"equal_sizes,omitzero"`
}

func (p *phase) UnmarshalJSON(data []byte) error {
	type fields phase // It lacks this method, which would call itself.
	if statejson.Decode(data, (*fields)(p)) != nil || len(p.Legs) == 0 {
		return errors.New("an earlier sampler lacks its legs, its digests or its parameters")
	}
	return nil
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

// SaveState returns the cursor's position as JSON, with the sampler's parameters and with
// digests of the data and the epoch's batches. A cursor that leaves out repeats cannot be saved.
func (c *Cursor) SaveState() ([]byte, error) {
	if c.at.NoRepeats {
		return nil, errors.New("a cursor that leaves out repeats cannot be saved, because its ranks do not keep in step")
	}
	legs := slices.Clone(c.at.Done)
	last := len(legs) - 1
	switch {
	case last >= 0 && legs[last].WorldSize == c.at.WorldSize:
		legs[last].Batches += c.taken
	case last < 0 || c.taken > 0:
		legs = append(legs, Leg{WorldSize: c.at.WorldSize, Batches: c.taken})
	}
	return json.Marshal(cursorState{
		Epoch:         c.at.Epoch,
		Legs:          legs,
		Data:          c.prepared.dataDigest(),
		Sampler:       paramsDigest(c.prepared.sampler),
		Batches:       c.epochDigest(),
		Recipe:        c.prepared.recipe(),
		Earlier:       c.earlier,
		BatchesBefore: c.at.BatchesBefore,
	})
}

// PrepareRestore checks a saved position. It refuses that of other data, and that of another sampler unless
// [Cursor.AllowRebatch] was called. Calling commit moves the cursor there, with its own rank and world size.
func (c *Cursor) PrepareRestore(state []byte) (commit func(), err error) {
	defer memory.Catch(&err)
	var saved cursorState
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	if len(saved.Legs) == 0 {
		return nil, errors.New("the state is damaged: it has no legs")
	}
	restore := c.restore
	if saved.Data != c.prepared.dataDigest() {
		restore = c.restoreWithSizes
	}
	restored, err := restore(saved)
	if err != nil {
		return nil, err
	}
	return func() { c.place = restored }, nil
}

func (s cursorState) lastPhase() phase {
	return phase{Legs: s.Legs, Sampler: s.Sampler, Batches: s.Batches, Recipe: s.Recipe}
}

// restoreWithSizes takes on a state that was saved before the sampler was given the sizes, and refuses one of other data.
func (c *Cursor) restoreWithSizes(saved cursorState) (place, error) {
	switch {
	case saved.Data != c.prepared.sizes.equalized().digest():
		return place{}, errOtherData
	case !c.mayRebatch:
		return place{}, fmt.Errorf("%w: it took every sample to have the size 1", ErrOtherSampler)
	}
	last := saved.lastPhase()
	if last.Recipe == nil && last.Sampler == paramsDigest(c.prepared.sampler) {
		last.Recipe = c.prepared.recipe()
	}
	phases := append(saved.Earlier, last)
	for i := range phases {
		phases[i].EqualSizes = true
	}
	return c.placeAfter(saved, phases, nil)
}

func (c *Cursor) restore(saved cursorState) (place, error) {
	last := saved.lastPhase()
	if last.Sampler == paramsDigest(c.prepared.sampler) {
		restored, err := c.placeAfter(saved, saved.Earlier, last.Legs)
		if err == nil && restored.epochDigest() != last.Batches {
			err = errOtherBatches
		}
		if errors.Is(err, errOtherBatches) && c.mayRebatch && c.prepared.recipe() == nil {
			return place{}, fmt.Errorf("%w, and cannot rebatch, because the sampler has no Params method to tell its parameters", err)
		}
		// The digest leaves out names, so two components with like parameters differ only in their recipes.
		if err == nil || len(last.Recipe.changesTo(c.prepared.recipe())) == 0 {
			return restored, err
		}
	}
	switch {
	case !c.mayRebatch && last.Recipe == nil:
		return place{}, fmt.Errorf("%w: the state has only a digest of them, which does not tell what has changed; %s",
			ErrOtherSampler, adviseOwnSampler)
	case !c.mayRebatch:
		return place{}, otherSampler(last.Recipe, c.prepared.recipe())
	case last.Recipe != nil:
		return c.placeAfter(saved, append(saved.Earlier, last), nil)
	case len(saved.Earlier) == 0 && !slices.ContainsFunc(last.Legs, func(leg Leg) bool { return leg.Batches != 0 }):
		return c.placeAfter(saved, nil, nil) // The epoch has not begun, so the old sampler does not matter.
	}
	return place{}, errors.New("the cursor cannot rebatch, because the state has only a digest of the old sampler's " +
		"parameters; " + adviseOwnSampler + ", or change them between two epochs")
}

// adviseOwnSampler says how to go on from a state that has no recipe. A state that is saved now has one.
const adviseOwnSampler = "restore it with the parameters that it was saved with, and save it again"

// otherSampler returns the error that names what has changed between two recipes.
func otherSampler(saved, current recipe) error {
	changed := saved.changesTo(current)
	if len(changed) == 0 {
		return ErrOtherSampler
	}
	return fmt.Errorf("%w: %s", ErrOtherSampler, strings.Join(changed, "; "))
}

// placeAfter returns the place that follows an epoch's earlier phases, and then some legs of the cursor's own sampler.
func (c *Cursor) placeAfter(saved cursorState, earlier []phase, legs []Leg) (place, error) {
	var from *handover
	for _, past := range earlier {
		var err error
		from, err = c.replay(saved, past, from)
		if err != nil {
			return place{}, err
		}
	}
	at := c.at
	at.Epoch = saved.Epoch
	at.BatchesBefore = saved.BatchesBefore
	at.Done = legs
	restored, err := c.prepared.place(at, from.among(c.prepared.sizes))
	for _, past := range earlier {
		past.Recipe = concealedLike(map[string]any(past.Recipe), map[string]any(c.prepared.recipe())).(map[string]any)
		restored.earlier = append(restored.earlier, past)
	}
	return restored, err
}

// replay goes through a phase with the sampler that it had, and returns what the phase left. From is nil for the first.
func (c *Cursor) replay(saved cursorState, past phase, from *handover) (*handover, error) {
	set := (*catalog.Set)(cmp.Or(c.components, registry.Default()))
	sampler, err := rebuilder{set: set, current: c.prepared.sampler}.sampler(past.Recipe, past.Sampler)
	if err != nil {
		return nil, fmt.Errorf("the sampler that the epoch ran with cannot be built again: %w", err)
	}
	sizes := c.prepared.sizes
	if past.EqualSizes {
		sizes = sizes.equalized()
	}
	from = from.among(sizes)
	prepared, err := Prepare(context.Background(), sampler, sizes)
	if err != nil {
		return nil, fmt.Errorf("the sampler that the epoch ran with cannot be prepared again: %w", err)
	}
	plan, whole, err := prepared.plan(Position{Epoch: saved.Epoch, WorldSize: 1, Done: past.Legs, BatchesBefore: saved.BatchesBefore}, from)
	if err != nil {
		return nil, err
	}
	if whole.digest() != past.Batches {
		return nil, errOtherBatches
	}
	left := &handover{owed: memory.Make[bool](sizes.Len()), taken: countBatches(past.Legs)}
	if from != nil {
		copy(left.owed, from.owed)
		left.taken += from.taken
	} else {
		for batch := range whole.everyBatch {
			for _, sample := range batch {
				left.owed[sample] = true
			}
		}
	}
	for sample := range plan.delivered {
		left.owed[sample] = false
	}
	return left, nil
}
