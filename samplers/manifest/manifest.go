// Package manifest reads the sizes of samples from the files that datasets come with.
//
// Importing it registers "manifest.v1" under "@datasets". It reads JSON Lines, JSON
// arrays, CSV and TSV, lines of an id and sizes, and one number a line, gzipped or not.
package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

// V1Params are the parameters of [V1].
type V1Params struct {
	Path    registry.Path `toml:"path" doc:"The file. It may be gzipped."`
	Fields  []string      `toml:"fields,optional" validate:"unique" doc:"Where the sizes are: columns, JSON paths such as input.0.shape.0, or positions after an id. Needed only where there is a choice."`
	Format  string        `toml:"format,optional" validate:"oneof=jsonl json csv tsv ids numbers parquet" doc:"Without it, the format is told from the file's name and content."`
	MinSize *float64      `toml:"min_size" validate:"finite,gte=0,ltefield=MaxSize" doc:"Samples whose first size is below it are left out."`
	MaxSize *float64      `toml:"max_size" validate:"finite,gte=0" doc:"Samples whose first size is above it are left out."`
}

// V1 is a dataset in a file. It reads that when first asked, streams it, and keeps only the sizes.
var V1 = registry.Register(samplers.Datasets, "manifest.v1", "Sizes from a manifest file.", newManifest, registry.Pure(),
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

type progressKey struct{}

// WithProgress returns a context under which reading a manifest calls report now and
// then, with the bytes read and the file's size, which is 0 if that is unknown.
func WithProgress(ctx context.Context, report func(read, total int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

type manifest struct {
	p V1Params

	// lock guards sizes. It is a channel so that a wait for another caller's read can be cancelled.
	lock  chan struct{}
	sizes *samplers.Sizes
}

func newManifest(p V1Params) (samplers.Dataset, error) {
	return &manifest{p: p, lock: make(chan struct{}, 1)}, nil
}

func (m *manifest) Params() any { return m.p }

func (m *manifest) Sizes(ctx context.Context) (_ *samplers.Sizes, err error) {
	select {
	case m.lock <- struct{}{}:
		defer func() { <-m.lock }()
	case <-ctx.Done():
		return nil, fmt.Errorf("%s: %w", m.p.Path.Label(), ctx.Err())
	}
	if m.sizes == nil {
		m.sizes, err = m.read(ctx)
	}
	return m.sizes, err
}

func (m *manifest) read(ctx context.Context) (*samplers.Sizes, error) {
	file, err := m.p.Path.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	source := &watchedReader{ctx: ctx, source: file}
	if info, err := file.Stat(); err == nil {
		source.total = info.Size()
		if info.IsDir() {
			return nil, fmt.Errorf("%s is a folder, not a manifest", m.p.Path.Label())
		}
	}
	var builder samplers.SizesBuilder
	assumed := notes{file: m.p.Path.Label()}
	options := records.Options{Name: m.p.Path.String(), Format: m.p.Format, Fields: m.p.Fields, Check: checkSize, Note: assumed.add}
	err = readRecords(source, options, func(_ int, sizes []float64) error {
		switch {
		case m.p.MinSize != nil && sizes[0] < *m.p.MinSize:
			builder.Skip("below min_size")
		case m.p.MaxSize != nil && sizes[0] > *m.p.MaxSize:
			builder.Skip("above max_size")
		default:
			return builder.Add(sizes...)
		}
		return nil
	})
	// A cancelled read looks like a fault in the file, and must not be reported as one.
	fault, isFault := errors.AsType[*records.Error](err)
	if isFault && ctx.Err() == nil {
		return nil, &Error{File: m.p.Path.Label(), Line: fault.Line, Field: fault.Field, Cause: fault.Cause}
	}
	var sizes *samplers.Sizes
	if err == nil {
		sizes, err = builder.Build()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.p.Path.Label(), cmp.Or(ctx.Err(), err))
	}
	assumed.reportTo(ctx)
	return sizes, nil
}

// checkSize returns what is wrong with a size, or "" if nothing is.
func checkSize(size float64) string {
	switch {
	case math.IsNaN(size) || math.IsInf(size, 0):
		return "not finite"
	case size < 0:
		return "negative"
	}
	return ""
}

// watchedReader stops when its context does, and reports progress to it.
type watchedReader struct {
	ctx         context.Context
	source      io.Reader
	read, total int64
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(buffer)
	r.read += int64(n)
	if report, ok := r.ctx.Value(progressKey{}).(func(int64, int64)); ok && report != nil {
		report(r.read, r.total)
	}
	return n, err
}
