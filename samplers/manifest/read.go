package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/samplers"
)

// reading is the state of one pass over the shards of a manifest.
type reading struct {
	settings V2Params
	builder  samplers.SizesBuilder
	// first is the first shard that had a sample, and firstNamed is the first one whose fields also had names.
	first, firstNamed *layout
}

// layout is the fields that are read from a shard.
type layout struct {
	file   string
	fields []string
}

// readShards returns the sizes of all the shards, in order.
func readShards(ctx context.Context, shards []shard, settings V2Params) (*samplers.Sizes, error) {
	r := &reading{settings: settings}
	progress := newShardProgress(ctx, shards)
	for _, s := range shards {
		if err := r.readFile(progress.next(), s); err != nil {
			return nil, err
		}
	}
	sizes, err := r.builder.Build()
	if err != nil {
		label := shards[0].label
		if len(shards) > 1 {
			label = fmt.Sprintf("%s to %s", label, shards[len(shards)-1].label)
		}
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	return sizes, nil
}

// readFile adds the samples of one shard.
func (r *reading) readFile(ctx context.Context, s shard) error {
	file, err := s.open()
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	source := &watchedReader{ctx: ctx, source: file}
	if info, err := file.Stat(); err == nil {
		source.total = info.Size()
		if info.IsDir() {
			return fmt.Errorf("%s is a folder, not a manifest", s.label)
		}
	}
	var unchecked *layout
	options := records.Options{
		Name:       s.path.String(),
		Format:     r.settings.Format,
		Fields:     r.settings.Fields,
		Quotes:     r.settings.Quotes,
		KeepTotals: r.settings.KeepTotals,
		Check:      checkSize,
		TakeRun:    r.addRun,
		Chosen:     func(fields []string) { unchecked = &layout{file: s.label, fields: fields} },
	}
	err = readRecords(source, options, func(line int, sizes []float64) error {
		if unchecked != nil {
			if cause := r.disagreement(unchecked); cause != "" {
				return &records.Error{Line: line, Cause: cause}
			}
			unchecked = nil
		}
		return r.add(sizes)
	})
	// A cancelled read looks like a fault in the file, and must not be reported as one.
	fault, isFault := errors.AsType[*records.Error](err)
	if isFault && ctx.Err() == nil {
		return &Error{File: s.label, Line: fault.Line, Field: fault.Field, Cause: fault.Cause}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.label, cmp.Or(ctx.Err(), err))
	}
	return nil
}

func (r *reading) add(sizes []float64) error {
	switch {
	case r.settings.MinSize != nil && sizes[0] < *r.settings.MinSize:
		r.builder.Skip("below min_size")
	case r.settings.MaxSize != nil && sizes[0] > *r.settings.MaxSize:
		r.builder.Skip("above max_size")
	default:
		return r.builder.Add(sizes...)
	}
	return nil
}

// addRun adds samples of one size each, up to the first that is faulty or left out. It returns how many it added.
func (r *reading) addRun(sizes []float64) (int, error) {
	lowest := *cmp.Or(r.settings.MinSize, new(0.0))
	highest := *cmp.Or(r.settings.MaxSize, new(math.MaxFloat64))
	count := 0
	for count < len(sizes) && sizes[count] >= lowest && sizes[count] <= highest {
		count++
	}
	return count, r.builder.AddSamples(sizes[:count])
}

// disagreement returns how a shard's fields differ from those of the shards before it, or "" if they do not.
// Without this check, seconds from one shard could be batched with frames from another.
func (r *reading) disagreement(next *layout) string {
	r.first = cmp.Or(r.first, next)
	if len(next.fields) != len(r.first.fields) {
		return fmt.Sprintf("the number of sizes of a sample is %d here, but %d in %s", len(next.fields), len(r.first.fields), r.first.file)
	}
	if !slices.ContainsFunc(next.fields, isName) {
		return ""
	}
	r.firstNamed = cmp.Or(r.firstNamed, next)
	if slices.EqualFunc(next.fields, r.firstNamed.fields, records.IsSameName) {
		return ""
	}
	return fmt.Sprintf("the sizes are in %s here, but in %s in %s; all the files must have the same fields",
		records.ListFields(next.fields), records.ListFields(r.firstNamed.fields), r.firstNamed.file)
}

// isName reports whether a field has a name, and not just a position.
func isName(field string) bool { return strings.Trim(field, "0123456789") != "" }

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
