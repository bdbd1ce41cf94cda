package runs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/state/statejson"
)

// Cursor hands one rank of a sampled run its batches, step after step. It is [registry.Stateful]: the state is
// the same on all ranks, and restores on any number of them that divides batches_per_step. It is for one goroutine.
//
// It counts a step as done once it is handed out, so save it when the steps taken have been trained on.
// The zero Cursor is not usable; call [NewCursor].
type Cursor struct {
	run             *Run
	rank, worldSize int
	step            int64
}

// NewCursor returns a cursor at step 0. If the ranks cannot share a step, the error lists the numbers that can.
func NewCursor(run *Run, rank, worldSize int) (*Cursor, error) {
	if run == nil {
		return nil, errNotSampled
	}
	if err := run.checkRank(rank, worldSize); err != nil {
		return nil, err
	}
	return &Cursor{run: run, rank: rank, worldSize: worldSize}, nil
}

// Next returns the batches of the current step, and moves on. At the run's end it returns [io.EOF].
// After any error the cursor stays where it was.
func (c *Cursor) Next() ([][]int, error) {
	if c.step >= c.run.Steps() {
		return nil, io.EOF
	}
	batches, err := c.run.Batches(c.step, c.rank, c.worldSize)
	if err == nil {
		c.step++
	}
	return batches, err
}

// Step returns the step whose batches [Cursor.Next] returns next.
func (c *Cursor) Step() int64 { return c.step }

// MoveTo moves the cursor to a step. From a step at or past the run's end, [Cursor.Next] returns [io.EOF].
func (c *Cursor) MoveTo(step int64) error {
	_, err := c.run.Samples(step)
	if err == nil {
		c.step = step
	}
	return err
}

type cursorState struct {
	Step           int64           `json:"step"`
	BatchesPerStep int             `json:"batches_per_step"`
	Signature      json.RawMessage `json:"signature"`
	// Batches is a digest of the step before. It notices a change even in a sampler that does not tell its parameters.
	Batches string `json:"batches"`
	// Weighted is a digest of weighted data, whose signature tells only the sampler and one source.
	Weighted string       `json:"weighted,omitzero"`
	Skips    mixing.Skips `json:"skips,omitzero"`
}

// SaveState returns the cursor's step as JSON, with what is needed to notice that the steps before it have changed.
func (c *Cursor) SaveState() ([]byte, error) {
	prepared, err := c.run.sampled.prepared()
	if err != nil {
		return nil, err
	}
	state := cursorState{Step: c.step, BatchesPerStep: c.run.sampled.p.BatchesPerStep}
	state.Weighted, state.Skips = c.run.sampled.weightedDigest(), mixing.Skips(c.run.sampled.p.Skips).Before(c.step)
	if state.Signature, err = prepared.Signature(); err != nil {
		return nil, err
	}
	if state.Batches, err = c.digestBefore(c.step); err != nil {
		return nil, err
	}
	return json.Marshal(state)
}

// PrepareRestore checks a saved state. It refuses that of other data, another sampler or another batches_per_step,
// since those make another run. The length may differ, and so may the skips from the saved step on. Calling commit moves the cursor to the saved step.
func (c *Cursor) PrepareRestore(state []byte) (commit func(), err error) {
	var saved cursorState
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	if saved.Step < 0 {
		return nil, fmt.Errorf("the state is damaged: its step is %d", saved.Step)
	}
	prepared, err := c.run.sampled.prepared()
	if err != nil {
		return nil, err
	}
	if saved.Weighted != c.run.sampled.weightedDigest() {
		return nil, errors.New("the cursor was saved on other data, or with other weights or another seed for it")
	}
	if err := mixing.Skips(c.run.sampled.p.Skips).CheckPast(saved.Step, saved.Skips); err != nil {
		return nil, err
	}
	if err := prepared.CheckSignature(saved.Signature); err != nil {
		return nil, err
	}
	if planned := c.run.sampled.p.BatchesPerStep; planned != saved.BatchesPerStep {
		return nil, fmt.Errorf("the cursor was saved with another run: batches_per_step was %d, and is %d", saved.BatchesPerStep, planned)
	}
	digest, err := c.digestBefore(saved.Step)
	if err != nil {
		return nil, err
	}
	if digest != saved.Batches {
		return nil, errors.New("the cursor was saved with a sampler that gave other batches")
	}
	return func() { c.step = saved.Step }, nil
}

func (s *sampled) weightedDigest() string {
	if s.batcher == nil {
		return ""
	}
	return s.batcher.digest()
}

// digestBefore hashes the batches of all planned ranks at the step before the given one. Users store it, so it is frozen.
func (c *Cursor) digestBefore(step int64) (string, error) {
	if step == 0 {
		return "", nil
	}
	batches, err := c.run.Batches(step-1, 0, 1)
	digest := sha256.Sum256(fmt.Append(nil, batches))
	return hex.EncodeToString(digest[:16]), err
}
