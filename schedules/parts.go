package schedules

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
)

// This file finds the key at which a warning about a whole schedule should point.

// partsOf yields a schedule and those inside it, each after the start of its parameters' key paths. With inSteps it
// leaves out those inside a clock such as by_epochs.v1, which count something else.
// Its caller has bounded their number, as a survey does.
func partsOf(s Schedule, inSteps bool) iter.Seq2[string, Schedule] {
	return func(yield func(string, Schedule) bool) {
		if !yield("", s) {
			return
		}
		params, t, ok := catalog.ParamsOf(s)
		if !ok || inSteps && t.Field("run") != nil {
			return
		}
		for path, v := range leavesOf("", params, t) {
			if inner, isSchedule := v.Interface().(Schedule); isSchedule {
				for rest, part := range partsOf(inner, inSteps) {
					if !yield(path+"."+rest, part) {
						return
					}
				}
			}
		}
	}
}

// leavesOf yields the numbers and the components among some parameters, by key path.
func leavesOf(path string, v reflect.Value, t *catalog.Type) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		goOn := true
		descend := func(key any, v reflect.Value, t *catalog.Type) {
			inner := fmt.Sprint(key)
			if path != "" {
				inner = path + "." + inner
			}
			for path, leaf := range leavesOf(inner, v, t) {
				if goOn = goOn && yield(path, leaf); !goOn {
					return
				}
			}
		}
		switch {
		case t.Kind == catalog.Struct:
			for _, field := range t.Fields {
				descend(field.Key, v.FieldByIndex(field.Index), field.Type)
			}
		case t.Kind == catalog.List:
			for i := range v.Len() {
				descend(i, v.Index(i), t.Elem)
			}
		case t.Kind == catalog.Pointer && !v.IsNil():
			leavesOf(path, v.Elem(), t.Elem)(yield)
		case t.Kind == catalog.Int || t.Kind == catalog.Float || t.Kind == catalog.Component && !v.IsZero():
			yield(path, v)
		}
	}
}

// keyWith returns the key path of the first parameter that has a value, give or take a little, or "".
func keyWith(s Schedule, value float64) string {
	const tolerance = 1e-9
	for start, part := range partsOf(s, false) {
		params, t, ok := catalog.ParamsOf(part)
		if _, isPlateau := part.(scored); !ok || isPlateau { // Its numbers are neither lengths nor rates.
			continue
		}
		for path, v := range leavesOf("", params, t) {
			if v.CanInt() && float64(v.Int()) == value || v.CanFloat() && max(v.Float()-value, value-v.Float()) < tolerance*value {
				return start + path
			}
		}
	}
	return ""
}
