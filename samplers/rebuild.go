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

// rebuilder builds a sampler from its [recipe]. It only undoes the recipe's spelling, and leaves the
// types and the rules to [bind.Build]. Whatever has not changed it takes from the current sampler,
// which is how it comes by paths and by values that were saved as a digest.
type rebuilder struct {
	set     *catalog.Set
	current Sampler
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
	sampler, ok := built.(Sampler)
	if !ok || paramsDigest(sampler) != digest {
		return nil, errors.New("its saved parameters do not match their digest")
	}
	return sampler, nil
}

// value returns a recorded value in a form that [bind.Build] takes for the type t.
// Current is the present value in that place, if there is one.
func (b rebuilder) value(saved any, t *catalog.Type, current reflect.Value) (any, error) {
	if current.IsValid() && current.Type() != t.Go {
		current = reflect.Value{}
	}
	table, isTable := saved.(map[string]any)
	items, isList := saved.([]any)
	switch zero := reflect.Zero(t.Go); {
	case current.IsValid() && isRecordOf(saved, current, t):
		return current.Interface(), nil
	case table[digestKey] != nil:
		return nil, errors.New("its value has changed, and only a digest of it was saved")
	case saved == nil, isRecordOf(saved, zero, t):
		return zero.Interface(), nil
	case t.Kind == catalog.Pointer:
		return b.value(saved, t.Elem, reflect.Indirect(current))
	case t.Kind == catalog.Component && isTable:
		return b.component(table, t, current)
	case (t.Kind == catalog.Struct || t.Kind == catalog.Map) && isTable:
		return b.table(table, t, membersOf(current, t))
	case t.Kind == catalog.List && isList:
		return b.list(items, t, membersOf(current, t))
	}
	return scalar(saved, t)
}

// isRecordOf reports whether a value was recorded as saved, either in the clear or as a secret.
func isRecordOf(saved any, v reflect.Value, t *catalog.Type) bool {
	plain, concealing := newRecorder(), newRecorder()
	concealing.concealsText = true
	return reflect.DeepEqual(saved, plain.value(v, t)) || reflect.DeepEqual(saved, concealing.value(v, t))
}

func scalar(saved any, t *catalog.Type) (any, error) {
	var err error
	text, v := fmt.Sprint(saved), reflect.New(t.Go)
	switch t.Kind {
	case catalog.Float, catalog.Component: // A bare number stands for a component, as it does in a config.
		v = reflect.ValueOf(new(0.0))
		_, err = fmt.Sscan(text, v.Interface()) // Unlike JSON, it reads "+Inf".
	case catalog.Time, catalog.Text:
		err = v.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case catalog.Any:
		err = json.Unmarshal([]byte(text), v.Interface())
	default:
		encoded, _ := json.Marshal(saved) // It holds only what JSON can.
		err = json.Unmarshal(encoded, v.Interface())
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not of the type %s", show(saved), t)
	}
	return v.Elem().Interface(), nil
}

// membersOf returns the fields of a struct or the items of a map or a list, by their keys or their indices.
func membersOf(v reflect.Value, t *catalog.Type) map[string]reflect.Value {
	members := map[string]reflect.Value{}
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range t.Fields {
			members[f.Key] = v.FieldByIndex(f.Index)
		}
	case reflect.Map, reflect.Slice, reflect.Array:
		for key, item := range v.Seq2() {
			members[fmt.Sprint(key)] = item
		}
	}
	return members
}

func (b rebuilder) list(saved []any, t *catalog.Type, current map[string]reflect.Value) (items []any, err error) {
	items = make([]any, len(saved))
	for i := range saved {
		if items[i], err = b.value(saved[i], t.Elem, current[strconv.Itoa(i)]); err != nil {
			return nil, fmt.Errorf("item %d: %w", i, err)
		}
	}
	return items, nil
}

// table returns the members of a struct or a map.
func (b rebuilder) table(saved map[string]any, t *catalog.Type, current map[string]reflect.Value) (any, error) {
	table := map[string]any{}
	maps.Copy(table, unsaved[t.Go])
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		if t.Child(key) == nil {
			continue // This is a block's name, or else damage that the digest will show.
		}
		value, err := b.value(revealed(saved[key], t.Field(key)), t.Child(key), current[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", wording.Printable(wording.Shorten(key)), err)
		}
		// An optional parameter that was left out has been recorded as its zero, which its rules may refuse.
		if f := t.Field(key); f == nil || !f.Optional || !reflect.DeepEqual(value, reflect.Zero(f.Type.Go).Interface()) {
			table[key] = value
		}
	}
	return table, nil
}

// revealed returns the text behind a digest, if it is one of the few that a field allows, and else the saved value.
func revealed(saved any, f *catalog.Field) any {
	if f == nil || f.Rules == nil {
		return saved
	}
	for _, rule := range f.Rules.Own {
		for _, choice := range rule.Choices() {
			if reflect.DeepEqual(saved, concealed(choice)) {
				return choice
			}
		}
	}
	return saved
}

func (b rebuilder) component(block map[string]any, t *catalog.Type, current reflect.Value) (any, error) {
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
		return nil, err
	}
	// The current object may be another component, so its parameters have a type of their own.
	params, err := b.table(block, entry.Params, membersOf(currentParams, currentType))
	if err != nil {
		return nil, err
	}
	return bind.Build(b.set, entry, params)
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
