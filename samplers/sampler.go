package samplers

import (
	"context"

	"github.com/regimen/regimen/registry"
)

// Dataset knows the sizes of its samples. A [*Sizes] is one.
type Dataset interface {
	// Sizes returns the same at every call. It may have to read them first.
	Sizes(context.Context) (*Sizes, error)
}

// Sampler is a way of batching. It holds only its parameters.
type Sampler interface {
	// Prepare does the work that all epochs share. There is at least one sample.
	Prepare(context.Context, *Sizes) (Planner, error)
}

// RankSensitive is a [Sampler] whose later epochs may go astray when a run changes its number of ranks.
type RankSensitive interface {
	// RankChangeWarning tells people what such a change does. It is empty if the change does no harm.
	RankChangeWarning() string
}

// FixedSize is a [Sampler] that may have one size for its batches. A run then counts its steps without laying them out.
type FixedSize interface {
	// FixedBatchSize returns 0, or else promises this of every epoch: each rank gets the samples divided by the ranks,
	// rounded up, in batches of the size. A last batch with fewer is dropped if dropsShort is set.
	FixedBatchSize() (size int, dropsShort bool)
}

// BatchCounter is a [Planner] whose epochs may depend on [Epoch.BatchesBefore]. A cursor then keeps that count.
type BatchCounter interface {
	// BatchesBefore returns the count that the planner uses for an epoch, and false if no epoch depends on it.
	BatchesBefore(Epoch) (count int64, matters bool, err error)
}

// Planner is a sampler that has been prepared for one dataset.
type Planner interface {
	// Layout depends on its argument alone, and is safe for concurrent use.
	Layout(Epoch) (Layout, error)
}

// Epoch says which layout is wanted.
type Epoch struct {
	// Number counts from 0.
	Number int
	// WorldSize is the number of data-parallel ranks, at least 1.
	WorldSize int
	// BatchesBefore is how many batches a rank had in the earlier epochs, for a [BatchCounter].
	// If it is 0, those epochs count as if they had run on WorldSize ranks.
	BatchesBefore int64
}

// Layout is one epoch's batches for all ranks. It numbers samples as [Sizes] does, from 0 to Len()-1.
type Layout struct {
	// Steps is how many batches each rank gets.
	Steps int
	// Batch appends one batch, which is never empty, to dst. It can be called in any order, and concurrently.
	Batch func(dst []int, step, rank int) []int
	// Dropped are the samples in no batch. Repeated has a sample once for each use after its first.
	Dropped, Repeated []Group
}

// Group is samples that were dropped, or repeated, for one reason.
type Group struct {
	// Reason follows a count in a message, as in "3 samples: larger than max_tokens".
	Reason  string
	Samples []int
}

// Registry holds samplers.
var Registry = registry.New[Sampler]("samplers", "A way of cutting a dataset into batches for each rank.")

// Datasets holds datasets. Package manifest has one that reads files.
var Datasets = registry.New[Dataset]("datasets", "The sizes of a dataset's samples.",
	registry.Shorthand("equal_sizes.v1", "samples"))
