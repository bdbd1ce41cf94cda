package catalog

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Field is one parameter, or one key of the caller's own struct.
type Field struct {
	Key, Doc string
	GoName   string
	Index    []int // as for reflect.Value.FieldByIndex
	Type     *Type
	Default  *tree.Node
	Optional bool // it may be absent, and then has its zero value
	Nullable bool // a null is a value of its own, and does not stand for the default
	Open     bool // its table lets unknown keys pass
	Validate string
	Rules    *Rules // Validate, parsed

	// Only declared fields have the members below.

	DefaultsToNull bool // a null there means the same as no key
	// A parameter that can be written under several Keys has a field for each, and only the first has its default.
	// Its Name is what fingerprints know it by. Both are empty for any other parameter.
	Name string
	Keys []string
}

// Rival returns what a table has under another key of the same parameter, or nil.
func (f *Field) Rival(table *tree.Node) *tree.Node {
	for _, key := range f.Keys {
		if n := table.Get(key); key != f.Key && n != nil && (n.Kind != tree.Null || f.Nullable) {
			return n
		}
	}
	return nil
}

// Required reports whether a config must give the field. A nested struct needs only its own required fields.
func (f *Field) Required() bool {
	if f.Default != nil || f.Optional {
		return false
	}
	return f.Type.Kind != Struct || slices.ContainsFunc(f.Type.Fields, (*Field).Required)
}

func (d describer) describeStruct(t *Type) error {
	if err := d.addFields(t, t.Go, nil); err != nil {
		return err
	}
	for _, f := range t.Fields {
		if err := f.ParseRules(t); err != nil {
			return fmt.Errorf("field %s: %w", f.GoName, err)
		}
	}
	return nil
}

func (d describer) addFields(t *Type, from reflect.Type, index []int) error {
	for goField := range from.Fields() {
		tag := goField.Tag.Get("toml")
		index := slices.Concat(index, goField.Index)
		kind, _ := kindOf(goField.Type)
		var err error
		switch {
		case goField.Name == "_":
			t.Open = t.Open || tag == ",open"
		case tag == "-":
		case goField.Anonymous && tag == "" && kind == Struct:
			err = d.addFields(t, goField.Type, index)
		case goField.IsExported():
			err = d.addField(t, goField, index)
		case tag != "":
			err = errors.New("it has a toml tag but is not exported")
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", goField.Name, err)
		}
	}
	return nil
}

func (d describer) addField(t *Type, goField reflect.StructField, index []int) error {
	key, options, _ := strings.Cut(goField.Tag.Get("toml"), ",")
	if key == "" {
		key = snakeCase(goField.Name)
	}
	if strings.HasPrefix(key, "@") || t.Field(key) != nil {
		return fmt.Errorf("the key %q is taken", key)
	}
	f := &Field{
		Key:      key,
		GoName:   goField.Name,
		Index:    index,
		Doc:      goField.Tag.Get("doc"),
		Validate: goField.Tag.Get("validate"),
	}
	if err := d.describe(goField.Type, &f.Type); err != nil {
		return err
	}
	f.Optional = f.Type.Kind == Pointer
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "optional":
			f.Optional = true
		case "open":
			f.Open = true
		case "", "omitempty", "omitzero": // These are for encoders that share the struct.
		default:
			return fmt.Errorf("unknown option %q in the toml tag; the options are optional and open", option)
		}
	}
	if text, ok := goField.Tag.Lookup("default"); ok {
		value, err := parseDefault(text, f.Type)
		if err != nil {
			return err
		}
		f.Default = value
	}
	t.Fields = append(t.Fields, f)
	return nil
}

// snakeCase keeps an initialism in one word, with its plural: NumGPUs is num_gpus, and TopKRatio top_k_ratio.
func snakeCase(name string) string {
	letters := []rune(name)
	var key strings.Builder
	for i, letter := range letters {
		if startsLaterWord(letters, i) {
			key.WriteByte('_')
		}
		key.WriteRune(unicode.ToLower(letter))
	}
	return key.String()
}

// startsLaterWord reports whether letter i of a Go name starts a word other than the first.
func startsLaterWord(letters []rune, i int) bool {
	if i == 0 || !unicode.IsUpper(letters[i]) {
		return false
	}
	before := letters[i-1]
	if !unicode.IsUpper(before) {
		return unicode.IsLower(before) || unicode.IsDigit(before)
	}
	// After an initialism a word starts if lower case follows, unless that is only the plural's s.
	isLower := func(i int) bool { return i < len(letters) && unicode.IsLower(letters[i]) }
	return isLower(i+1) && (letters[i+1] != 's' || isLower(i+2))
}

// IsTextual reports whether t's values are written as strings.
func (t *Type) IsTextual() bool {
	kind := t.Target().Kind
	return kind == String || kind == Duration || kind == Text || kind == Path
}

func parseDefault(text string, t *Type) (*tree.Node, error) {
	if t.IsTextual() {
		return &tree.Node{Kind: tree.String, Value: text}, nil
	}
	n, problem := tomlread.Value(&tree.Source{Text: text}, 0)
	if problem != nil {
		return nil, fmt.Errorf("default %q: %s", text, problem.Message)
	}
	return AsDefault(n, t), nil
}

// AsDefault spells the numbers in n as type t has them, so that a reference to a
// default gives what a reference to the filled-in parameter would.
func AsDefault(n *tree.Node, t *Type) *tree.Node {
	if t == nil {
		return n
	}
	switch value := n.Value.(type) {
	case int64:
		if t.Target().Kind == Float {
			n.Kind, n.Value = tree.Float, float64(value)
		}
	case float64:
		if whole, ok := tree.WholeNumber(value); ok && t.Target().Kind == Int {
			n.Kind, n.Value = tree.Int, whole
		}
	}
	for _, item := range n.Items {
		AsDefault(item, t.Item(item))
	}
	return n
}
