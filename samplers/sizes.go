package samplers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/regimen/regimen/internal/data/memory"
)

// Sizes is a dataset as samplers see it: samples that each have the same number of
// sizes, such as a duration, or a width and a height. It never changes.
//
// It numbers the samples that it holds from 0. Where the dataset left some out, that
// differs from their index in the user's data, which is what a [Plan] gives.
type Sizes struct {
	count, dims int
	// chunks hold the sizes of 1<<chunkBits samples each, so that reading a manifest
	// of unknown length never copies them all. If there are no chunks, every size is 1.
	chunks  [][]float64
	indices []int32 // nil if nothing was left out
	leftOut []Group
	// wasAsked is set by any question about a size. It is nil except in [LooksAtSizes].
	wasAsked *atomic.Bool
}

const (
	chunkBits  = 15
	maxSamples = math.MaxInt32
)

var errNoSamples = errors.New("the dataset has no samples")

// NewSizes returns samples that have one size each. For more, or for a stream of them, see [SizesBuilder].
func NewSizes(sizes []float64) (*Sizes, error) {
	var b SizesBuilder
	for i := range sizes {
		if err := b.Add(sizes[i : i+1]...); err != nil {
			return nil, err
		}
	}
	return b.Build()
}

// EqualSizes returns count samples of size 1, which take no memory.
func EqualSizes(count int) (*Sizes, error) {
	if count < 1 || count > maxSamples {
		return nil, fmt.Errorf("the number of samples must be from 1 to %d, but is %d", maxSamples, count)
	}
	return &Sizes{count: count, dims: 1}, nil
}

// Sizes returns s, which makes it a [Dataset].
func (s *Sizes) Sizes(context.Context) (*Sizes, error) { return s, nil }

// Len returns the number of samples.
func (s *Sizes) Len() int { return s.count }

// SourceLen returns the number of samples in the user's data, which includes those that the dataset left out.
func (s *Sizes) SourceLen() int { return s.count + countSamples(s.leftOut) }

// Dims returns how many sizes each sample has.
func (s *Sizes) Dims() int {
	s.noteQuestion()
	return s.dims
}

// AreEqual reports whether s is a result of [EqualSizes].
func (s *Sizes) AreEqual() bool {
	s.noteQuestion()
	return s.chunks == nil
}

func (s *Sizes) noteQuestion() {
	if s.wasAsked != nil {
		s.wasAsked.Store(true)
	}
}

// equalized returns the user's data with every size taken as 1, and no sample left out.
func (s *Sizes) equalized() *Sizes { return &Sizes{count: s.SourceLen(), dims: 1} }

// Size returns one size of a sample. It is finite, and not negative.
func (s *Sizes) Size(sample, dim int) float64 {
	if s.chunks == nil {
		s.noteQuestion()
		return 1
	}
	inChunk := sample & (1<<chunkBits - 1)
	return s.chunks[sample>>chunkBits][inChunk*s.dims+dim]
}

// first returns a sample's first size, by which samplers sort.
func (s *Sizes) first(sample int) float64 { return s.Size(sample, 0) }

// Index returns a sample's position in the user's data, for messages.
func (s *Sizes) Index(sample int) int {
	if s.indices == nil {
		return sample
	}
	return int(s.indices[sample])
}

// toIndices replaces samples with their indices.
func (s *Sizes) toIndices(samples []int) []int {
	if s.indices == nil {
		return samples
	}
	for i, sample := range samples {
		samples[i] = int(s.indices[sample])
	}
	return samples
}

// subset returns some of the samples, numbered from 0 in the order given. They keep their indices in the user's data.
func (s *Sizes) subset(samples []int32) *Sizes {
	part := &Sizes{count: len(samples), dims: s.dims, indices: memory.Make[int32](len(samples))}
	for i, sample := range samples {
		part.indices[i] = int32(s.Index(int(sample)))
	}
	if s.chunks == nil {
		return part
	}
	for inChunk := range slices.Chunk(samples, 1<<chunkBits) {
		chunk := memory.Make[float64](len(inChunk) * s.dims)[:0]
		for _, sample := range inChunk {
			for dim := range s.dims {
				chunk = append(chunk, s.Size(int(sample), dim))
			}
		}
		part.chunks = append(part.chunks, chunk)
	}
	return part
}

// SizesBuilder collects [Sizes], one sample of the user's data at a time. Its zero value is ready.
type SizesBuilder struct {
	sizes Sizes
	seen  int
}

// Add takes the next sample. Sizes that are negative or not finite, or more or fewer than before, are an error.
func (b *SizesBuilder) Add(sizes ...float64) error {
	s := &b.sizes
	switch {
	case len(sizes) == 0:
		return fmt.Errorf("sample %d has no size", b.seen)
	case s.count > 0 && len(sizes) != s.dims:
		return fmt.Errorf("sample %d has %d sizes, but those before it have %d", b.seen, len(sizes), s.dims)
	case b.seen >= maxSamples:
		return fmt.Errorf("there are more samples than the limit of %d", maxSamples)
	}
	for _, size := range sizes {
		if size < 0 || math.IsNaN(size) || math.IsInf(size, 0) {
			return fmt.Errorf("sample %d has the size %v, which is negative or not finite", b.seen, size)
		}
	}
	s.dims = len(sizes)
	if s.count>>chunkBits == len(s.chunks) {
		if err := s.checkRoom(); err != nil {
			return err
		}
		// The first chunk starts empty and grows, so that a small dataset stays small.
		s.chunks = append(s.chunks, make([]float64, 0, min(s.count, 1<<chunkBits)*s.dims))
	}
	chunk := &s.chunks[len(s.chunks)-1]
	for _, size := range sizes {
		*chunk = append(*chunk, math.Abs(size)) // Negative zero would sort last.
	}
	s.count++
	b.seen++
	return nil
}

// AddSamples takes the next samples, which have one size each. It is a faster way to call [SizesBuilder.Add] for each.
func (b *SizesBuilder) AddSamples(sizes []float64) error {
	s := &b.sizes
	for len(sizes) > 0 {
		// Add starts a chunk where one is needed, and words the errors. The rest of the chunk is filled in one go.
		if err := b.Add(sizes[0]); err != nil {
			return err
		}
		sizes = sizes[1:]
		chunk := &s.chunks[len(s.chunks)-1]
		filled := len(*chunk)
		count := min(len(sizes), 1<<chunkBits-filled, maxSamples-b.seen)
		room := slices.Grow(*chunk, count)[:filled+count]
		added := copySizes(room[filled:], sizes[:count])
		*chunk = room[:filled+added]
		s.count += added
		b.seen += added
		sizes = sizes[added:]
	}
	return nil
}

// copySizes copies sizes up to the first that is negative or not finite, and returns how many it copied.
func copySizes(dst, sizes []float64) int {
	for i, size := range sizes {
		if isValid := size >= 0 && size <= math.MaxFloat64; !isValid {
			return i
		}
		dst[i] = math.Abs(size)
	}
	return len(sizes)
}

// checkRoom returns an error if the memory is about to run out. Each chunk is too small to check, so it looks
// ahead by the 4 bytes for each sample that the order of an epoch will take.
func (s *Sizes) checkRoom() error { return memory.Check(4 * int64(s.count)) }

// Skip leaves the next sample out. Plans report it as dropped, and later samples keep their indices.
func (b *SizesBuilder) Skip(reason string) {
	b.sizes.leftOut = addToGroup(b.sizes.leftOut, reason, b.seen)
	b.seen++
}

// Build returns what was collected, and empties the builder. No samples is an error.
func (b *SizesBuilder) Build() (*Sizes, error) {
	s := b.sizes
	seen := b.seen
	*b = SizesBuilder{}
	switch {
	case seen == 0:
		return nil, errNoSamples
	case s.count == 0:
		return nil, fmt.Errorf("%w left: all %d are left out (%s)", errNoSamples, seen, s.leftOut[0].Reason)
	case s.count == seen:
		return &s, nil
	}
	skipped := make([]bool, seen)
	for _, group := range s.leftOut {
		for _, index := range group.Samples {
			skipped[index] = true
		}
	}
	s.indices = make([]int32, 0, s.count)
	for index := range skipped {
		if !skipped[index] {
			s.indices = append(s.indices, int32(index))
		}
	}
	return &s, nil
}

// addToGroup adds samples to the group that has the reason. It makes that group if need be, but never an empty one.
func addToGroup[T int | int32](groups []Group, reason string, samples ...T) []Group {
	if len(samples) == 0 {
		return groups
	}
	i := slices.IndexFunc(groups, func(g Group) bool { return g.Reason == reason })
	if i < 0 {
		i = len(groups)
		groups = append(groups, Group{Reason: reason})
	}
	groups[i].Samples = appendSamples(groups[i].Samples, samples)
	return groups
}

func appendSamples[T int | int32](dst []int, samples []T) []int {
	dst = memory.Grow(dst, len(samples))
	for _, sample := range samples {
		dst = append(dst, int(sample))
	}
	return dst
}
