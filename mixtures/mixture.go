package mixtures

import (
	"errors"
	"fmt"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
)

// Registry holds mixtures.
var Registry = registry.New[Mixture]("mixtures",
	"An endless stream of samples from weighted sources, which a run cuts into steps.")

// Mixture is an endless stream of samples. Each method depends on its argument alone, and is safe for concurrent use.
type Mixture interface {
	// Run returns the run that cuts the stream into steps. It has a batch size.
	Run() *runs.Run
	// Sources returns the sources, sorted by name. The caller must not change the result.
	Sources() []Source
	// At returns the draw at a position. A negative position is an error.
	At(position int64) (Draw, error)
	// Counts returns how often each source is drawn before a position, in the order of Sources.
	// The caller must not change the result.
	Counts(position int64) ([]int64, error)
}

// Source is a dataset that a mixture draws from.
type Source struct {
	// Name is the source's key in the config.
	Name string
	// Samples is the number of its samples.
	Samples int64
}

// Draw is one sample of a stream.
type Draw struct {
	// Source is a position in the mixture's Sources.
	Source int
	// Index is the number of the sample in its source, from 0.
	Index int64
}

// Resumable is a [Mixture] that can tell exactly whether a saved stream is its own, and what differs if it is not.
// Without it, a [Cursor] compares only the sources' counts and some of the draws.
type Resumable interface {
	// Past returns, as JSON, the settings that decide the stream before a step.
	Past(step int64) ([]byte, error)
	// CheckPast returns an error that names what differs between the mixture and what Past returned for the step.
	// The cursor has checked that the step starts at the same position as it did then.
	CheckPast(step int64, saved []byte) error
}

// Dealer is a [Mixture] that deals the draws of a step in an order of its own. Without it they go in the order of the
// stream, in which sources that take turns may each fall to the same rank at every step.
type Dealer interface {
	// Deal returns which of the size draws of a step comes at a place. Both count from 0, and each draw has one place.
	Deal(step, size, place int64) int64
}

// Microbatches returns one rank's microbatches of a step, which may lie past the run's end. A step that cannot be split is an error.
//
// On W ranks with microbatches of m, microbatch k of rank r has the m places of the step from (kW + r)m.
// A place has the step's draw of the same number, unless the mixture is a [Dealer].
func Microbatches(m Mixture, step int64, rank, worldSize int) ([][]Draw, error) {
	if err := checkMixtureAndRank(m, rank, worldSize); err != nil {
		return nil, err
	}
	batch, err := m.Run().Split(step, worldSize)
	if err != nil {
		return nil, err
	}
	start, err := m.Run().Samples(step)
	if err != nil {
		return nil, err
	}
	size := batch.MicroSize
	share := batch.NumMicrobatches * size
	if share > mostDraws {
		return nil, fmt.Errorf("at step %d: a rank would get %d samples, but the limit is %d; check that the batch size counts samples, and not tokens",
			step, share, mostDraws)
	}
	dealer, deals := m.(Dealer)
	draws := make([]Draw, share)
	microbatches := make([][]Draw, batch.NumMicrobatches)
	for round := range batch.NumMicrobatches {
		first := (round*int64(worldSize) + int64(rank)) * size
		end := (round + 1) * size
		microbatch := draws[end-size : end : end]
		for i := range size {
			offset := first + i
			if deals {
				offset = dealer.Deal(step, share*int64(worldSize), offset)
			}
			microbatch[i], err = m.At(start + offset)
			if err != nil {
				return nil, fmt.Errorf("at step %d: %w", step, err)
			}
		}
		microbatches[round] = microbatch
	}
	return microbatches, nil
}

// mostDraws bounds one rank's share of a step, to a gibibyte of draws, so that a mistaken batch size cannot exhaust the memory.
const mostDraws = 1 << 26

func checkMixtureAndRank(m Mixture, rank, worldSize int) error {
	switch {
	case m == nil:
		return errors.New("the mixture is nil")
	case worldSize < 1:
		return fmt.Errorf("the world size must be at least 1, but is %d", worldSize)
	case rank < 0 || rank >= worldSize:
		return fmt.Errorf("the rank must be from 0 to %d, but is %d", worldSize-1, rank)
	}
	return nil
}
