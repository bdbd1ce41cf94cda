package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/samplers"
)

// The client keeps its own place in an epoch, and names that place in each request. So no request changes
// what a later one returns, and the client can check a state without taking it on.

// samplesAtOnce is about how many samples a reply holds. That makes round trips rare, and keeps replies small.
const samplesAtOnce = 1 << 14

// preparedSampler is a sampler that is ready for the dataset of one loader.
type preparedSampler struct {
	sampler  samplers.Sampler
	prepared *samplers.Prepared
	// recent has the cursors that were last used, the latest first, since laying out an epoch takes time.
	recent []placedCursor
}

// cursorsKept is enough for the epoch that is running, and one other whose length the client asks for.
const cursorsKept = 2

func (c *loaded) preparedSampler(handle int64) (*preparedSampler, error) {
	p := c.prepared[handle]
	if p == nil {
		return nil, fmt.Errorf("no prepared sampler has the handle %d", handle)
	}
	return p, nil
}

type prepareParams struct {
	pathParams
	sizesParams
	// Release has the handles of earlier ones that the client has no more use for.
	Release []int64 `json:"release"`
}

type prepareResult struct {
	Prepared int64 `json:"prepared"`
	batchFacts
}

// batchFacts is what a job is checked by, of the block that makes its batches.
type batchFacts struct {
	// BatchSize is 0 unless a rank's batches have one size.
	BatchSize int64 `json:"batch_size"`
	// Seed is nil if the block has no such parameter.
	Seed *int64 `json:"seed"`
}

func batchFactsOf(object any) (facts batchFacts) {
	if fixed, ok := object.(samplers.FixedSize); ok {
		size, _ := fixed.FixedBatchSize()
		facts.BatchSize = int64(size)
	}
	if params, t, ok := catalog.ParamsOf(object); ok && t.Field("seed") != nil {
		if seed := params.FieldByIndex(t.Field("seed").Index); seed.CanInt() {
			facts.Seed = new(seed.Int())
		}
	}
	return facts
}

func prepareSampler(c *loaded, p prepareParams) (*prepareResult, error) {
	for _, handle := range p.Release {
		delete(c.prepared, handle)
	}
	sampler, err := objectAt[samplers.Sampler](c, p.Path)
	if err != nil {
		return nil, err
	}
	isImplied := p.Dataset == nil && p.Sizes == nil && samplers.LooksAtSizes(context.Background(), sampler)
	if isImplied {
		if p.Dataset, err = c.onlyDataset(p.Path); err != nil {
			return nil, err
		}
	}
	sizes, err := c.sizesOf(p.sizesParams)
	if err != nil && isImplied {
		err = fmt.Errorf("%w; the sampler takes its sizes from the block %s, unless you give the loader sizes=", err, *p.Dataset)
	}
	if err != nil {
		return nil, err
	}
	prepared, err := samplers.Prepare(context.Background(), sampler, sizes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Path, err)
	}
	c.lastPrepared++
	c.prepared[c.lastPrepared] = &preparedSampler{sampler: sampler, prepared: prepared}
	return &prepareResult{Prepared: c.lastPrepared, batchFacts: batchFactsOf(sampler)}, nil
}

// place is where one rank's batches begin: at the start of Epoch or, if there is a State, where that was saved.
type place struct {
	Epoch     int    `json:"epoch"`
	State     string `json:"state"`
	Rebatch   bool   `json:"rebatch"`
	Rank      int    `json:"rank"`
	WorldSize int    `json:"world_size"`
	NoRepeats bool   `json:"no_repeats"`
	// BatchesBefore goes with Epoch. It is what the description of the epoch before gave, or 0.
	BatchesBefore int64 `json:"batches_before"`
}

type placedCursor struct {
	*samplers.Cursor
	sampler samplers.Sampler
	place   place
	// start is how many batches of the epoch were taken before the place.
	start int
}

func (p *preparedSampler) cursorAt(at place) (placedCursor, error) {
	known := slices.IndexFunc(p.recent, func(cursor placedCursor) bool { return cursor.place == at })
	if known >= 0 {
		p.recent[0], p.recent[known] = p.recent[known], p.recent[0]
		return p.recent[0], nil
	}
	p.recent = slices.Delete(p.recent, min(len(p.recent), cursorsKept-1), len(p.recent))
	cursor, err := p.prepared.Cursor(samplers.Position{
		Epoch: at.Epoch, Rank: at.Rank, WorldSize: at.WorldSize, NoRepeats: at.NoRepeats, BatchesBefore: at.BatchesBefore,
	})
	if err != nil {
		return placedCursor{}, err
	}
	if at.State != "" {
		if err := restoreCursor(cursor, at); err != nil {
			return placedCursor{}, withKind(kindState, err)
		}
	}
	p.recent = slices.Insert(p.recent, 0, placedCursor{Cursor: cursor, sampler: p.sampler, place: at, start: cursor.Taken()})
	return p.recent[0], nil
}

func restoreCursor(cursor *samplers.Cursor, at place) error {
	if at.Rebatch {
		cursor.AllowRebatch(nil)
	}
	commit, err := cursor.PrepareRestore([]byte(at.State))
	if errors.Is(err, samplers.ErrOtherSampler) {
		return fmt.Errorf("%w; to batch the rest of the epoch anew, load the state with rebatch=True", err)
	}
	if err == nil {
		commit()
	}
	return err
}

type placeParams struct {
	Prepared int64 `json:"prepared"`
	Place    place `json:"place"`
	// Received is how many batches the rank has taken since the place.
	Received int `json:"received"`
}

// ofPlace makes a method of a cursor that stands where the parameters say.
func ofPlace[R any](run func(placedCursor) (R, error)) method {
	return ofConfig(func(c *loaded, p placeParams) (any, error) {
		prepared, err := c.preparedSampler(p.Prepared)
		if err != nil {
			return nil, err
		}
		cursor, err := prepared.cursorAt(p.Place)
		if err != nil {
			return nil, err
		}
		if err := cursor.MoveTo(cursor.start + p.Received); err != nil {
			return nil, err
		}
		return run(cursor)
	})
}

type placeDescription struct {
	Epoch int    `json:"epoch"`
	Taken int    `json:"taken"`
	Left  int    `json:"left"`
	Notes []note `json:"notes"`
	// BatchesAfter is the BatchesBefore of the next epoch's place.
	BatchesAfter int64 `json:"batches_after"`
}

// note is the kind and the text of a warning for a person.
// Notes of one kind differ only in details, such as the samples that they name.
type note [2]string

func describePlace(cursor placedCursor) (*placeDescription, error) {
	next, err := cursor.NextPosition()
	if err != nil {
		return nil, err
	}
	notes := droppedNotes(fmt.Sprint("epoch ", cursor.Epoch()), cursor.Dropped())
	// A sampler that goes on from the count of batches does not go astray.
	if warning := rankChangeWarning(cursor.sampler, cursor.place); warning != "" && next.BatchesBefore == 0 {
		notes = append(notes, note{warning, "the number of ranks has changed: " + warning})
	}
	return &placeDescription{
		Epoch: cursor.Epoch(), Taken: cursor.Taken(), Left: cursor.Remaining(), Notes: notes, BatchesAfter: next.BatchesBefore,
	}, nil
}

func droppedNotes(who string, dropped []samplers.Group) []note {
	notes := []note{}
	for _, group := range dropped {
		text := fmt.Sprintf("%s drops %s: %s", who, wording.Samples(group.Samples), group.Reason)
		notes = append(notes, note{group.Reason, text})
	}
	return notes
}

// rankChangeWarning returns the sampler's warning, if it has one and the place was saved on another number of ranks.
func rankChangeWarning(sampler samplers.Sampler, at place) string {
	var saved struct{ Legs []samplers.Leg }
	sensitive, ok := sampler.(samplers.RankSensitive)
	if !ok || json.Unmarshal([]byte(at.State), &saved) != nil {
		return ""
	}
	if !slices.ContainsFunc(saved.Legs, func(leg samplers.Leg) bool { return leg.WorldSize != at.WorldSize }) {
		return ""
	}
	return sensitive.RankChangeWarning()
}

// batchesAt returns the next batches: at least one, unless the epoch is over.
func batchesAt(cursor placedCursor) ([][]int, error) {
	batches := [][]int{}
	for samples := 0; samples < samplesAtOnce; {
		batch, ok := cursor.Next()
		if !ok {
			break
		}
		batches = append(batches, batch)
		samples += len(batch)
	}
	return batches, nil
}

func saveAt(cursor placedCursor) (string, error) {
	state, err := cursor.SaveState()
	return string(state), err
}
