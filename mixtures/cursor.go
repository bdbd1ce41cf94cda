package mixtures

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/runs"
)

// Cursor hands one rank its microbatches, step after step. It is [registry.Stateful]: the state is
// the same on all ranks, and restores on any number of them. It is for one goroutine.
//
// It counts a step as done once it is handed out, so save it when the steps taken have been trained on.
// The zero Cursor is not usable; call [NewCursor].
type Cursor struct {
	mixture         Mixture
	rank, worldSize int
	step            int64
}

// NewCursor returns a cursor at step 0. Whether a step can be split over
// worldSize ranks is checked only when [Cursor.Next] reaches that step.
func NewCursor(m Mixture, rank, worldSize int) (*Cursor, error) {
	if err := checkMixtureAndRank(m, rank, worldSize); err != nil {
		return nil, err
	}
	return &Cursor{mixture: m, rank: rank, worldSize: worldSize}, nil
}

// Next returns the microbatches of the current step, and moves on. At the run's end it returns [io.EOF].
// After any error the cursor stays where it was.
func (c *Cursor) Next() ([][]Draw, error) {
	if c.step >= c.mixture.Run().Steps() {
		return nil, io.EOF
	}
	microbatches, err := Microbatches(c.mixture, c.step, c.rank, c.worldSize)
	if err != nil {
		return nil, err
	}
	c.step++
	return microbatches, nil
}

// Step returns the step whose microbatches [Cursor.Next] returns next.
func (c *Cursor) Step() int64 { return c.step }

// MoveTo moves the cursor to a step. From a step at or past the run's end, [Cursor.Next] returns [io.EOF].
func (c *Cursor) MoveTo(step int64) error {
	if _, err := c.mixture.Run().Samples(step); err != nil {
		return err
	}
	c.step = step
	return nil
}

type cursorState struct {
	Step     int64           `json:"step"`
	Position int64           `json:"position"`
	Draws    string          `json:"draws"`
	Past     json.RawMessage `json:"past,omitzero"`
}

// SaveState returns the cursor's step as JSON, with what is needed to notice that the stream before that step has changed.
func (c *Cursor) SaveState() ([]byte, error) {
	position, err := c.mixture.Run().Samples(c.step)
	if err != nil {
		return nil, err
	}
	state := cursorState{Step: c.step, Position: position}
	state.Draws, err = drawsDigest(c.mixture, position)
	if err != nil {
		return nil, err
	}
	if resumable, ok := c.mixture.(Resumable); ok {
		state.Past, err = resumable.Past(c.step)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(state)
}

// PrepareRestore checks a saved state, and refuses it if the stream before its step has changed. The error names what differs, and
// shows how to make the change from that step on. Calling commit moves the cursor to the step, with its own rank and world size.
func (c *Cursor) PrepareRestore(state []byte) (commit func(), err error) {
	var saved cursorState
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	if saved.Step < 0 || saved.Position < saved.Step {
		return nil, fmt.Errorf("the state is damaged: step %d cannot start at position %d", saved.Step, saved.Position)
	}
	if err := checkPosition(c.mixture.Run(), saved); err != nil {
		return nil, err
	}
	if resumable, ok := c.mixture.(Resumable); ok && saved.Past != nil {
		if err := resumable.CheckPast(saved.Step, saved.Past); err != nil {
			return nil, err
		}
	}
	digest, err := drawsDigest(c.mixture, saved.Position)
	if err != nil {
		return nil, err
	}
	if digest != saved.Draws {
		return nil, errors.New("the cursor was saved with a mixture that gave other samples before its step")
	}
	return func() { c.step = saved.Step }, nil
}

// checkPosition refuses a run whose steps before the saved one consume another number of samples than they did.
func checkPosition(run *runs.Run, saved cursorState) error {
	position, err := run.Samples(saved.Step)
	if err != nil || position == saved.Position {
		return err
	}
	batch, err := run.Batch(saved.Step)
	if err != nil {
		return err
	}
	difference := fmt.Sprintf("the cursor was saved at step %d, after %d samples, but this run has consumed %d by then", saved.Step, saved.Position, position)
	if params, ok := run.Params().(runs.V1Params); ok && params.Batch != nil { // Such a run takes no change of batch_size.
		return fmt.Errorf("%s; put back the sizes that the run's batch gave to the first %d samples, and change only the later ones", difference, saved.Position)
	}
	return fmt.Errorf("%s; put back the batch_size of the earlier steps, and to change it from this step on, add to the run's changes: { steps = %d, batch_size = %d }",
		difference, saved.Step, batch.Size)
}

// probes is the number of draws that a digest takes from just before its position, and again from all over the stream before it.
const probes = 32

// drawsDigest sums up the stream before a position, for any mixture. It knows sources by their names, and
// leaves out those that have not been drawn, so that a source which is added for later does not change it.
func drawsDigest(m Mixture, position int64) (string, error) {
	counts, err := m.Counts(position)
	if err != nil {
		return "", err
	}
	sources := m.Sources()
	if len(counts) != len(sources) {
		return "", fmt.Errorf("the mixture has %d sources, but gives counts for %d", len(sources), len(counts))
	}
	var text []byte
	for i, source := range sources {
		if counts[i] > 0 {
			text = fmt.Appendf(text, "%d:%s %d %d\n", len(source.Name), source.Name, source.Samples, counts[i])
		}
	}
	for i := range min(probes, position) {
		for _, probed := range []int64{position - 1 - i, position / probes * i} {
			draw, err := m.At(probed)
			if err != nil {
				return "", err
			}
			if draw.Source < 0 || draw.Source >= len(sources) {
				return "", fmt.Errorf("the mixture has %d sources, but draws number %d at position %d", len(sources), draw.Source, probed)
			}
			name := sources[draw.Source].Name
			text = fmt.Appendf(text, "%d:%s %d\n", len(name), name, draw.Index)
		}
	}
	digest := sha256.Sum256(text)
	return hex.EncodeToString(digest[:16]), nil
}
