package samplers

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/wording"
)

// rebuilder builds a sampler from its [recipe]. Whatever has not changed it takes from the
// current sampler, which is how it comes by paths and by values that were saved as a digest.
type rebuilder struct {
	set     *catalog.Set
	current Sampler
	// pureOnly keeps a search from running constructors that may touch files.
	pureOnly bool
}

// sampler builds the sampler of a recipe, and requires that its parameters have the digest that was saved.
func (b rebuilder) sampler(r recipe, digest string) (Sampler, error) {
	t, err := catalog.TypeOf(reflect.TypeFor[Sampler]())
	if err != nil {
		return nil, err
	}
	built, err := b.value(map[string]any(r), t, reflect.ValueOf(&b.current).Elem())
	if err != nil {
		return nil, err
	}
	sampler, ok := built.Interface().(Sampler)
	if !ok || paramsDigest(sampler) != digest {
		return nil, errors.New("its saved parameters do not match their digest")
	}
	return sampler, nil
}

// value returns a recorded value as one of type t. Current is the present value in that place, if there is one.
func (b rebuilder) value(saved any, t *catalog.Type, current reflect.Value) (reflect.Value, error) {
	if current.IsValid() && current.Type() == t.Go && reflect.DeepEqual(saved, newRecorder().value(current, t)) {
		return current, nil
	}
	v := reflect.New(t.Go).Elem()
	if saved == nil {
		return v, nil
	}
	if table, _ := saved.(map[string]any); table[digestKey] != nil {
		return v, errors.New("its value has changed, and only a digest of it was saved")
	}
	return v, b.fill(v, saved, t, current)
}

func (b rebuilder) fill(v reflect.Value, saved any, t *catalog.Type, current reflect.Value) error {
	if current.IsValid() && current.Type() != t.Go {
		current = reflect.Value{}
	}
	table, isTable := saved.(map[string]any)
	items, isList := saved.([]any)
	text, isText := saved.(string)
	switch {
	case t.Kind == catalog.Component:
		return b.fillComponent(v, saved, t, current)
	case t.Kind == catalog.Pointer:
		target, err := b.value(saved, t.Elem, reflect.Indirect(current))
		v.Set(reflect.New(t.Elem.Go))
		v.Elem().Set(target)
		return err
	case t.Kind == catalog.Struct && isTable:
		return b.fillFields(v, table, t, current, t)
	case t.Kind == catalog.List && isList:
		return b.fillList(v, items, t, current)
	case t.Kind == catalog.Map && isTable:
		return b.fillMap(v, table, t, current)
	case t.Kind == catalog.Any && isText:
		return json.Unmarshal([]byte(text), v.Addr().Interface())
	case t.Kind == catalog.Float && isText:
		number, err := strconv.ParseFloat(text, 64)
		v.SetFloat(number)
		return err
	case (t.Kind == catalog.Time || t.Kind == catalog.Text) && isText:
		return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case t.Kind.IsPrimitive():
		encoded, _ := json.Marshal(saved) // It holds only what JSON can.
		return json.Unmarshal(encoded, v.Addr().Interface())
	}
	return fmt.Errorf("%s is not of the type %s", show(saved), t)
}

// fillFields fills a struct. The current struct may be another component's, so it has a type of its own.
func (b rebuilder) fillFields(v reflect.Value, saved map[string]any, t *catalog.Type, current reflect.Value, currentType *catalog.Type) error {
	for _, f := range t.Fields {
		var currentField reflect.Value
		if current.IsValid() && currentType.Field(f.Key) != nil {
			currentField = current.FieldByIndex(currentType.Field(f.Key).Index)
		}
		field, err := b.value(saved[f.Key], f.Type, currentField)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Key, err)
		}
		v.FieldByIndex(f.Index).Set(field)
	}
	return nil
}

func (b rebuilder) fillList(v reflect.Value, saved []any, t *catalog.Type, current reflect.Value) error {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(t.Go, len(saved), len(saved)))
	}
	if v.Len() != len(saved) {
		return fmt.Errorf("it has %d items, not %d", len(saved), v.Len())
	}
	for i := range saved {
		var currentItem reflect.Value
		if current.IsValid() && i < current.Len() {
			currentItem = current.Index(i)
		}
		item, err := b.value(saved[i], t.Elem, currentItem)
		if err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
		v.Index(i).Set(item)
	}
	return nil
}

func (b rebuilder) fillMap(v reflect.Value, saved map[string]any, t *catalog.Type, current reflect.Value) error {
	v.Set(reflect.MakeMap(t.Go))
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		key := reflect.ValueOf(name).Convert(t.Go.Key())
		var currentItem reflect.Value
		if current.IsValid() {
			currentItem = current.MapIndex(key)
		}
		item, err := b.value(saved[name], t.Elem, currentItem)
		if err != nil {
			return fmt.Errorf("%s: %w", wording.Brief(name), err)
		}
		v.SetMapIndex(key, item)
	}
	return nil
}

func (b rebuilder) fillComponent(v reflect.Value, saved any, t *catalog.Type, current reflect.Value) error {
	block, isBlock := saved.(map[string]any)
	if !isBlock {
		entry, field := b.set.Shorthand(t)
		if entry == nil {
			return fmt.Errorf("%s is not a block", show(saved))
		}
		block = map[string]any{nameKey: entry.FullName(), field.Key: saved}
	}
	var currentObject any
	if current.IsValid() {
		currentObject = current.Interface()
	}
	currentParams, currentType, described := catalog.ParamsOf(currentObject)
	if !described {
		currentParams = reflect.Value{}
	}
	entry, err := b.entryOf(block, t, currentType)
	if err != nil {
		return err
	}
	if b.pureOnly && !entry.Pure {
		return fmt.Errorf("%s is not pure", entry.FullName())
	}
	params := reflect.New(entry.Params.Go).Elem()
	if err := b.fillFields(params, block, entry.Params, currentParams, currentType); err != nil {
		return err
	}
	object, err := bind.Build(b.set, entry, params.Interface())
	if err != nil {
		return err
	}
	if object == nil || !reflect.TypeOf(object).AssignableTo(t.Go) {
		return fmt.Errorf("%s does not build a %s", entry.FullName(), t)
	}
	v.Set(reflect.ValueOf(object))
	return nil
}

// entryOf finds the component of a block. One that is not in the default set was saved with no name. It is
// then taken to be the current component, or else the only one that has its keys. The digests confirm that later.
func (b rebuilder) entryOf(block map[string]any, wanted, currentParams *catalog.Type) (*catalog.Entry, error) {
	name := nameOf(block)
	var matches []*catalog.Entry
	for _, entry := range b.set.Entries() {
		if entry.New == nil || !wanted.Accepts(entry.Registry) {
			continue
		}
		if entry.FullName() == name {
			return entry, nil
		}
		if name != "" || !slices.Equal(slices.Sorted(slices.Values(entry.Params.Keys())), paramKeys(block)) {
			continue
		}
		if entry.Params == currentParams {
			return entry, nil
		}
		matches = append(matches, entry)
	}
	if name != "" {
		return nil, fmt.Errorf("%s is not registered", wording.Brief(name))
	}
	if len(matches) != 1 {
		return nil, fmt.Errorf("%d registered components have the parameters %s; give AllowRebatch the set that has it",
			len(matches), wording.Brief(strings.Join(paramKeys(block), ", ")))
	}
	return matches[0], nil
}

// findRecipe looks for the recipe of a state that has only a digest. It tries the current recipe with one
// parameter at another likely value, and returns nil if none of those has the digest.
func (b rebuilder) findRecipe(current recipe, digest string) recipe {
	b.pureOnly = true
	for _, key := range paramKeys(current) {
		trial := maps.Clone(current)
		for _, value := range likelyValues(current[key]) {
			trial[key] = value
			if _, err := b.sampler(trial, digest); err == nil {
				return trial
			}
		}
	}
	return nil
}

// likelyValues returns what a parameter may have been before someone changed it by hand.
func likelyValues(current any) []any {
	if flag, ok := current.(bool); ok {
		return []any{!flag}
	}
	text, isNumber := current.(json.Number)
	if !isNumber && current != nil {
		return nil
	}
	values := []any{nil}
	if number, err := text.Float64(); err == nil {
		for above := 1.0; above <= 16; above++ {
			for below := 1.0; below <= 16; below++ {
				values = append(values, recordFloat(number*above/below))
			}
		}
	}
	for small := range 129 {
		values = append(values, recordFloat(float64(small)))
	}
	for power := 8; power <= 30; power++ {
		values = append(values, recordFloat(float64(int(1)<<power)))
	}
	return values
}
