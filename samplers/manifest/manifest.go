// Package manifest reads the sizes of samples from the files that datasets come with.
//
// Importing it registers "manifest.v1" for one file and "manifest.v2" for many, under "@datasets". They read JSON Lines,
// JSON arrays, CSV and TSV, lines of an id and sizes, and one number a line, plain or compressed with gzip or zstd.
package manifest

import (
	"context"
	"fmt"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

// V1Params are the parameters of [V1].
type V1Params struct {
	Path       registry.Path `toml:"path" doc:"The file. It may be compressed with gzip or zstd."`
	Fields     []string      `toml:"fields,optional" validate:"unique" doc:"Where the sizes are: columns, JSON paths such as input.0.shape.0, or positions after an id. Needed only where there is a choice."`
	Format     string        `toml:"format,optional" validate:"oneof=jsonl json columns csv tsv ids segments numbers parquet" doc:"Without it, the format is told from the file's name and content."`
	MinSize    *float64      `toml:"min_size" validate:"finite,gte=0,ltefield=MaxSize" doc:"Samples whose first size is below it are left out."`
	MaxSize    *float64      `toml:"max_size" validate:"finite,gte=0" doc:"Samples whose first size is above it are left out."`
	Quotes     string        `toml:"quotes,optional" validate:"oneof=enclose text" doc:"Whether a table's quotes enclose cells or are text. Needed only where the rows leave that open."`
	KeepTotals bool          `toml:"keep_totals,optional" doc:"Every row is a sample, even one that looks like the total of others."`
}

// V1 is a dataset in a file. It reads that when first asked, streams it, and keeps only the sizes.
var V1 = registry.Register(samplers.Datasets, "manifest.v1", "Sizes from a manifest file.", newV1, registry.Pure(),
	registry.Example(`path = "train.jsonl"
fields = ["duration"]`))

// Error is a fault in a manifest.
type Error struct {
	File string
	// Line counts from 1.
	Line int
	// Field is "" if the fault is in no one field.
	Field string
	Cause string
}

// Error returns the place and the cause.
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%v", e.File, &records.Error{Line: e.Line, Field: e.Field, Cause: e.Cause})
}

// manifest is the dataset of every version.
type manifest struct {
	params   any      // as the version has them
	settings V2Params // the same, in the form that covers every version
	find     func() ([]shard, error)

	// lock guards sizes. It is a channel so that a wait for another caller's read can be cancelled.
	lock  chan struct{}
	sizes *samplers.Sizes
}

func newManifest(params any, settings V2Params, find func() ([]shard, error)) *manifest {
	return &manifest{params: params, settings: settings, find: find, lock: make(chan struct{}, 1)}
}

func newV1(p V1Params) (samplers.Dataset, error) {
	settings := V2Params{
		Paths: []registry.Path{p.Path}, Fields: p.Fields, Format: p.Format, MinSize: p.MinSize, MaxSize: p.MaxSize,
		Quotes: p.Quotes, KeepTotals: p.KeepTotals,
	}
	return newManifest(p, settings, func() ([]shard, error) { return []shard{{path: p.Path, label: p.Path.Label()}}, nil }), nil
}

func (m *manifest) Params() any { return m.params }

func (m *manifest) Sizes(ctx context.Context) (*samplers.Sizes, error) {
	select {
	case m.lock <- struct{}{}:
		defer func() { <-m.lock }()
	case <-ctx.Done():
		return nil, fmt.Errorf("%s: %w", m.settings.Paths[0].Label(), ctx.Err())
	}
	if m.sizes != nil {
		return m.sizes, nil
	}
	shards, err := m.find()
	if err != nil {
		return nil, err
	}
	m.sizes, err = readShards(ctx, shards, m.settings)
	return m.sizes, err
}
