package samplers

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/wording"
)

// A recipe is a sampler's name and parameters, as a cursor saves them. It lets a later run say which parameter
// has changed, and build the old sampler again. Users have stored recipes, so their form is frozen.
//
// Its values are those of decoded JSON, with numbers as [json.Number]. A component is an object with its
// parameters, and with REGISTRY/NAME under nameKey. A value that cannot be written, or that would make the
// state large, is an object with only digestKey. So is text that came from an environment variable, since it may be
// a secret. Such a value can be compared, but not built again.
type recipe map[string]any

const (
	nameKey   = "@"
	digestKey = "@digest"
	// longestValue is the most bytes of JSON that a recipe spends on one parameter.
	longestValue = 2048
)

func (r *recipe) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // A float would round a large seed.
	return decoder.Decode((*map[string]any)(r))
}

// recipeOf returns nil if the sampler does not tell its parameters.
func recipeOf(sampler Sampler) recipe {
	params, t, ok := catalog.ParamsOf(sampler)
	if !ok {
		return nil
	}
	return newRecorder().block(sampler, params, t)
}

// recorder turns parameters into the values of a recipe.
type recorder struct {
	digests componentDigests
	// shared holds the components that are pointers, so that each is read once.
	shared map[any]any
	// concealsText is set inside a parameter that has a value from an environment variable.
	concealsText bool
}

func newRecorder() recorder { return recorder{digests: componentDigests{}, shared: map[any]any{}} }

// block records a component. Its name is empty unless exactly one entry of the default set has such parameters.
func (r recorder) block(object any, params reflect.Value, t *catalog.Type) map[string]any {
	block := map[string]any{nameKey: ""}
	for f := range savedFields(t) {
		r.concealsText = catalog.IsSecretParam(object, f.Key)
		block[f.Key] = r.value(params.FieldByIndex(f.Index), f.Type)
	}
	entries := slices.DeleteFunc(catalog.Default.Entries(), func(e *catalog.Entry) bool { return e.Params != t })
	if len(entries) == 1 {
		block[nameKey] = entries[0].FullName()
	}
	return block
}

func (r recorder) fields(v reflect.Value, t *catalog.Type) map[string]any {
	table := map[string]any{}
	for f := range savedFields(t) {
		table[f.Key] = r.value(v.FieldByIndex(f.Index), f.Type)
	}
	return table
}

// value records a parameter in full if it can, and otherwise by its digest.
func (r recorder) value(v reflect.Value, t *catalog.Type) any {
	if value, ok := r.inFull(v, t); ok {
		text, err := json.Marshal(value)
		if err == nil && len(text) <= longestValue {
			// A float is a string too, if it is not finite.
			if text, isText := value.(string); isText && r.concealsText && t.Target().Kind != catalog.Float {
				return concealed(text)
			}
			return value
		}
	}
	d := newDigester()
	r.digests.write(d, v, t)
	return map[string]any{digestKey: d.sum()}
}

func concealed(text string) map[string]any {
	d := newDigester()
	d.text(text)
	return map[string]any{digestKey: d.sum()}
}

// concealedLike returns a recorded value, with a digest for each text that the other value has as that digest.
// The same parameter is in the clear in a state of an earlier release, or where a config writes it out.
func concealedLike(value, other any) any {
	switch value := value.(type) {
	case string:
		if reflect.DeepEqual(concealed(value), other) {
			return other
		}
	case map[string]any:
		table := maps.Clone(value)
		others, _ := other.(map[string]any)
		for key, item := range value {
			table[key] = concealedLike(item, others[key])
		}
		return table
	case []any:
		items := slices.Clone(value)
		others, _ := other.([]any)
		for i := range min(len(items), len(others)) {
			items[i] = concealedLike(items[i], others[i])
		}
		return items
	}
	return value
}

func (r recorder) inFull(v reflect.Value, t *catalog.Type) (value any, ok bool) {
	switch t.Kind {
	case catalog.Bool:
		return v.Bool(), true
	case catalog.String:
		return v.String(), true
	case catalog.Int, catalog.Duration:
		if v.CanUint() {
			return json.Number(strconv.FormatUint(v.Uint(), 10)), true
		}
		return json.Number(strconv.FormatInt(v.Int(), 10)), true
	case catalog.Float:
		return recordFloat(v.Float()), true
	case catalog.Time, catalog.Text:
		addressable := reflect.New(v.Type())
		addressable.Elem().Set(v)
		marshaler, ok := addressable.Interface().(encoding.TextMarshaler)
		if !ok {
			return nil, false
		}
		text, err := marshaler.MarshalText()
		return string(text), err == nil
	case catalog.Any:
		text, err := json.Marshal(v.Interface())
		return string(text), err == nil
	case catalog.Pointer:
		if v.IsNil() {
			return nil, true
		}
		return r.value(v.Elem(), t.Elem), true
	case catalog.List:
		if v.Len() > longestValue {
			return nil, false
		}
		items := []any{}
		for _, item := range v.Seq2() {
			items = append(items, r.value(item, t.Elem))
		}
		return items, true
	case catalog.Map:
		if v.Len() > longestValue {
			return nil, false
		}
		table := map[string]any{}
		for key, item := range v.Seq2() {
			table[key.String()] = r.value(item, t.Elem)
		}
		return table, true
	case catalog.Struct:
		return r.fields(v, t), true
	case catalog.Component:
		return r.component(v.Interface(), t)
	}
	return nil, false // A path may move, and may differ between the ranks.
}

func recordFloat(number float64) any {
	text, err := json.Marshal(number)
	if err != nil {
		return fmt.Sprint(number) // JSON has no infinity and no NaN.
	}
	return json.Number(text)
}

// component records a nested block. One that a config can write as a bare value, such as a constant, is that value.
func (r recorder) component(object any, wanted *catalog.Type) (value any, ok bool) {
	if object == nil {
		return nil, true
	}
	params, t, ok := catalog.ParamsOf(object)
	if !ok {
		return nil, false
	}
	if entry, field := catalog.Default.Shorthand(wanted); entry != nil && entry.Params == t && len(t.Fields) == 1 {
		if number, ok := r.value(params.FieldByIndex(field.Index), field.Type).(json.Number); ok {
			return number, true
		}
	}
	if reflect.ValueOf(object).Kind() != reflect.Pointer {
		return r.block(object, params, t), true
	}
	if _, met := r.shared[object]; !met {
		r.shared[object] = nil // This ends the recursion if the component holds itself.
		r.shared[object] = r.block(object, params, t)
	}
	return r.shared[object], r.shared[object] != nil
}

// changes says in words how two recorded values differ.
func changes(path string, was, is any) []string {
	if reflect.DeepEqual(concealedLike(was, is), concealedLike(is, was)) {
		return nil
	}
	wasTable, wasIsTable := was.(map[string]any)
	isTable, isIsTable := is.(map[string]any)
	if wasIsTable && isIsTable && isTable[digestKey] == nil && sameShape(wasTable, isTable) {
		return changesInside(path+".", wasTable, isTable)
	}
	// Where one side has a digest, the other may have the secret in the clear. Of a component, only the name is shown.
	areNamed := nameOf(wasTable) != "" && nameOf(isTable) != ""
	if text, _ := json.Marshal([]any{was, is}); !areNamed && bytes.Contains(text, []byte(digestKey)) {
		return []string{path + " has changed"}
	}
	return []string{fmt.Sprintf("%s was %s, and is %s", path, show(was), show(is))}
}

// changesTo says in words how a later recipe differs.
func (r recipe) changesTo(later recipe) []string {
	if r == nil || later == nil {
		return nil
	}
	if sameShape(r, later) {
		return changesInside("", r, later)
	}
	return changes("the sampler", map[string]any(r), map[string]any(later))
}

func changesInside(prefix string, was, is map[string]any) (found []string) {
	for _, key := range paramKeys(was) {
		found = append(found, changes(prefix+wording.Printable(key), was[key], is[key])...)
	}
	return found
}

// sameShape reports whether two tables have the same keys, and are not known to be of different components.
func sameShape(a, b map[string]any) bool {
	bothNamed := nameOf(a) != "" && nameOf(b) != ""
	if bothNamed && nameOf(a) != nameOf(b) {
		return false
	}
	return slices.Equal(paramKeys(a), paramKeys(b))
}

func nameOf(block map[string]any) string {
	name, _ := block[nameKey].(string)
	return name
}

func paramKeys(block map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(block)), func(key string) bool { return key == nameKey })
}

// show returns a recorded value for a message.
func show(value any) string {
	if value == nil {
		return "unset"
	}
	block, _ := value.(map[string]any)
	if _, name, ok := strings.Cut(nameOf(block), "/"); ok {
		return wording.Printable(wording.Shorten(name))
	}
	text, _ := json.Marshal(value) // It holds only what JSON can.
	return wording.Printable(wording.Shorten(string(text)))
}
