package trace

import (
	"math"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/schedules"
)

// Landmarks returns steps at which a schedule may well turn. They are guessed from its
// integer parameters, so that a plugin's schedule has them too.
func Landmarks(s schedules.Schedule) []int64 {
	const most = 1000
	var steps, starts []int64
	catalog.Walk(s, func(object any) {
		params, t, ok := catalog.ParamsOf(object)
		if !ok {
			return
		}
		own := integersIn(params, t)
		switch p := params.Interface().(type) {
		case schedules.PlateauV1Params, schedules.PlateauV2Params: // Theirs count scores.
			own = nil
		case schedules.SequenceV1Params:
			starts = append(starts, p.Boundaries...)
		case schedules.SlantedTriangularV1Params:
			own = append(own, int64(float64(p.NumSteps)*p.CutFrac)-1)
		case schedules.OneCycleV1Params:
			own = append(own, int64(float64(p.TotalSteps)*p.PctStart)-1)
		case schedules.WarmupStableDecayV1Params:
			own = []int64{p.WarmupSteps, p.TotalSteps - p.DecaySteps, p.TotalSteps}
		case schedules.BatchSizeWarmupV1Params:
			own = nil
			for _, stage := range schedules.Stages(object.(schedules.Schedule)) {
				own = append(own, stage.Step)
			}
		}
		steps = append(steps, own...)
	})
	steps = steps[:min(len(steps), most)]
	// The last part of a sequence counts from its boundary, and tells how long the whole is.
	if len(starts) > 0 && len(steps) > 0 {
		steps = append(steps, slices.Max(starts)+steps[len(steps)-1])
	}
	return Tidy(steps, 1, math.MaxInt64)
}

func integersIn(params reflect.Value, t *catalog.Type) (integers []int64) {
	for _, f := range t.Fields {
		switch field := reflect.Indirect(params.FieldByIndex(f.Index)); {
		case !field.IsValid() || f.Type.Leaf().Kind != catalog.Int:
		case field.CanInt():
			integers = append(integers, field.Int())
		case field.Kind() == reflect.Slice:
			for _, item := range field.Seq2() {
				if item.CanInt() {
					integers = append(integers, item.Int())
				}
			}
		}
	}
	return integers
}

// Tidy returns those of steps that lie from first up to end, sorted and each once.
func Tidy(steps []int64, first, end int64) []int64 {
	steps = slices.DeleteFunc(steps, func(step int64) bool { return step < first || step >= end })
	slices.Sort(steps)
	return slices.Compact(steps)
}

// Spread returns count steps that lie evenly from first up to end, and the last one.
func Spread(first, end int64, count int) (steps []int64) {
	for i := range count {
		steps = append(steps, first+int64(float64(end-first)*float64(i)/float64(count)))
	}
	return append(steps, end-1)
}

// Scatter returns count steps from first up to end that no period lines up with.
func Scatter(first, end int64, count int) (steps []int64) {
	for i := range count {
		_, offset := math.Modf(float64(i*i) * math.Phi)
		steps = append(steps, first+int64(float64(end-first)*(float64(i)+offset)/float64(count)))
	}
	return steps
}

// Repeats reports whether a part of s is a wave, which even steps may all meet at one height.
func Repeats(s schedules.Schedule) (repeats bool) {
	catalog.Walk(s, func(object any) {
		_, t, ok := catalog.ParamsOf(object)
		repeats = repeats || ok && t.Field("period") != nil
	})
	return repeats
}

// Thin returns at most so many of items, evenly picked, with the first and the last.
func Thin[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	picked := make([]T, most)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(most-1)]
	}
	return picked
}
