package bind

import (
	"encoding"
	"fmt"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// fault is why a value does not fit its type. The demand follows "must".
type fault struct{ code, demand, hint string }

func wrongType(n *tree.Node, t *catalog.Type) *fault {
	return &fault{diag.WrongType, "be " + t.Wanted(), quotingHint(n, t.Kind)}
}

func setScalar(n *tree.Node, t *catalog.Type, dst reflect.Value) *fault {
	switch value := Typed(n, t).(type) {
	case bool:
		if t.Kind == catalog.Bool {
			dst.SetBool(value)
			return nil
		}
	case int64, float64:
		if t.Kind == catalog.Int {
			return setInt(value, dst)
		}
		if f := tree.AsFloat(value); t.Kind == catalog.Float {
			if dst.OverflowFloat(f) {
				return &fault{code: diag.BadValue, demand: "be within the range of a 32-bit float"}
			}
			dst.SetFloat(f)
			return nil
		}
	case time.Time:
		if t.Kind == catalog.Time {
			dst.Set(reflect.ValueOf(value))
			return nil
		}
	case string:
		if t.IsTextual() {
			return setText(n, t, dst)
		}
	}
	return wrongType(n, t)
}

// Typed returns the scalar in n as type t reads it: a variable's text as the number
// or boolean that t asks for, an integer as a float, and a whole float as an integer.
func Typed(n *tree.Node, t *catalog.Type) any {
	switch t.Kind {
	case catalog.Bool:
		if value, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(n.Text()))); err == nil && n.IsUntyped() {
			return value
		}
	case catalog.Float:
		if n.Kind == tree.Float {
			break
		}
		if number, ok := n.Number(); ok {
			return tree.AsFloat(number)
		}
	case catalog.Int:
		number, ok := n.Number()
		if f, isFloat := number.(float64); isFloat {
			if whole, fits := catalog.WholeNumber(f); fits {
				return whole
			}
		}
		if ok {
			return number
		}
	}
	return n.Value
}

func setInt(number any, dst reflect.Value) *fault {
	i, whole := number.(int64)
	switch f := tree.AsFloat(number); {
	case f != math.Trunc(f) || math.IsInf(f, 0):
		return &fault{code: diag.WrongType, demand: "be an integer"}
	case whole && dst.CanInt() && !dst.OverflowInt(i):
		dst.SetInt(i)
		return nil
	case whole && dst.CanUint() && i >= 0 && !dst.OverflowUint(uint64(i)):
		dst.SetUint(uint64(i))
		return nil
	}
	unused := 64 - dst.Type().Bits()
	least, most := int64(math.MinInt64)>>unused, uint64(math.MaxInt64)>>unused
	if dst.CanUint() {
		least, most = 0, min(uint64(math.MaxUint64)>>unused, math.MaxInt64)
	}
	return &fault{code: diag.BadValue, demand: fmt.Sprintf("be an integer in the range %d to %d", least, most)}
}

func setText(n *tree.Node, t *catalog.Type, dst reflect.Value) *fault {
	switch t.Kind {
	case catalog.Duration:
		duration, err := time.ParseDuration(n.Text())
		if err != nil {
			return wrongType(n, t)
		}
		dst.SetInt(int64(duration))
	case catalog.Text:
		unmarshaler, _ := dst.Addr().Interface().(encoding.TextUnmarshaler)
		if err := guard(func() error { return unmarshaler.UnmarshalText([]byte(n.Text())) }); err != nil {
			return &fault{diag.BadValue, "be valid", Conceal(err.Error(), n)}
		}
	case catalog.Path:
		return setPath(n, t, dst)
	default:
		dst.SetString(n.Text())
	}
	return nil
}

func setPath(n *tree.Node, t *catalog.Type, dst reflect.Value) *fault {
	if n.Text() == "" {
		return &fault{code: diag.BadValue, demand: "be a path"}
	}
	if strings.ContainsFunc(n.Text(), unicode.IsControl) {
		f := &fault{code: diag.BadValue, demand: "be a path with no control character"}
		if n.Masked() == "" {
			f.hint = tomlread.SingleQuotesHint(n.Text())
		}
		return f
	}
	fsys, name := Locate(n)
	label := name
	if n.Masked() != "" {
		label = n.Masked()
	}
	dst.Set(reflect.ValueOf(catalog.NewFilePath(fsys, name, label)).Convert(t.Go))
	return nil
}

// Locate returns the file that a string names as a path parameter: a name in an fs.FS, or else an absolute one.
func Locate(n *tree.Node) (fs.FS, string) {
	name, source := n.Text(), n.Def().Origin.Source
	switch {
	case filepath.IsAbs(name) || strings.Contains(name, "://"):
		return nil, name
	case source == nil || n.Ref != nil && n.Ref.FromWorkDir:
	case source.FS != nil:
		return source.FS, path.Join(source.Dir, name)
	default:
		name = filepath.Join(source.Dir, name)
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	return nil, name
}

// isBare reports whether a string was written with no quotes, as only an override can be.
func isBare(n *tree.Node) bool {
	return n.Origin.Source != nil && n.Origin.Source.IsOverride && n.Origin.Source.Slice(n.Origin.Value) == n.Text()
}

// quotingHint is for a value that would fit if it gained or lost its quotes.
func quotingHint(n *tree.Node, wanted catalog.Kind) string {
	text := strings.TrimSpace(n.Text())
	_, isNumber := tree.ParseNumber(text)
	switch lower := strings.ToLower(text); {
	case n.Masked() != "" || n.Origin.Source == nil:
	case n.Kind == tree.String && isBare(n.Def()):
		// An override that is not valid TOML became text, and reading it as TOML says how to spell it.
		if _, problem := tomlread.Value(&tree.Source{Text: text}, 0); problem != nil && !strings.Contains(problem.Hint, "if it is text") {
			return problem.Hint
		}
		if wanted == catalog.List {
			return `write an array as TOML does, with its text in quotes: ["a", "b"]`
		}
	case isNumber && (wanted == catalog.Int || wanted == catalog.Float),
		wanted == catalog.Bool && (lower == "true" || lower == "false"):
		return "drop the quotes: " + wording.Shorten(lower)
	case wanted == catalog.String && (n.Kind == tree.Int || n.Kind == tree.Float || n.Kind == tree.Bool || n.Kind == tree.Time):
		return "put it in quotes"
	case wanted == catalog.List && !n.IsContainer() && n.Kind != tree.Null:
		return fmt.Sprintf("for one item write [%s]", n.Describe())
	}
	return ""
}
