package bind

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// scalar sets dst from a boolean, a number, a time or a string. If n does not fit t, it returns what it has reported.
func (b *Binder) scalar(n *tree.Node, t *catalog.Type, dst reflect.Value) *diag.Diagnostic {
	switch value := typed.Scalar(n, t.Kind).(type) {
	case bool:
		if t.Kind == catalog.Bool {
			dst.SetBool(value)
			return nil
		}
	case int64, float64:
		switch t.Kind {
		case catalog.Int:
			return b.setInt(n, value, dst)
		case catalog.Float:
			return b.setFloat(n, tree.AsFloat(value), dst)
		}
	case time.Time:
		if t.Kind == catalog.Time {
			dst.Set(reflect.ValueOf(value))
			return nil
		}
	case string:
		if t.IsTextual() {
			return b.setText(n, t, dst)
		}
	}
	return b.reportWrongType(n, t)
}

func (b *Binder) reportWrongType(n *tree.Node, t *catalog.Type) *diag.Diagnostic {
	problem := b.complain(n, diag.WrongType, "be "+t.Wanted())
	adviseOnQuotes(problem, n, t.Kind)
	return problem
}

func (b *Binder) setFloat(n *tree.Node, number float64, dst reflect.Value) *diag.Diagnostic {
	if dst.OverflowFloat(number) {
		return b.complain(n, diag.BadValue, "be within the range of a 32-bit float")
	}
	dst.SetFloat(number)
	return nil
}

func (b *Binder) setInt(n *tree.Node, number any, dst reflect.Value) *diag.Diagnostic {
	if f := tree.AsFloat(number); f != math.Trunc(f) || math.IsInf(f, 0) {
		return b.complain(n, diag.WrongType, "be an integer")
	}
	least, most := rangeOf(dst)
	i, fits := number.(int64)
	if !fits || i < least || i > most {
		return b.complain(n, diag.BadValue, fmt.Sprintf("be an integer in the range %d to %d", least, most))
	}
	if dst.CanUint() {
		dst.SetUint(uint64(i))
	} else {
		dst.SetInt(i)
	}
	return nil
}

// rangeOf returns the integers that both a variable and a config can hold.
func rangeOf(variable reflect.Value) (least, most int64) {
	unusedBits := 64 - variable.Type().Bits()
	if variable.CanUint() {
		return 0, int64(min(uint64(math.MaxUint64)>>unusedBits, math.MaxInt64))
	}
	return math.MinInt64 >> unusedBits, math.MaxInt64 >> unusedBits
}

func (b *Binder) setText(n *tree.Node, t *catalog.Type, dst reflect.Value) *diag.Diagnostic {
	switch t.Kind {
	case catalog.Duration:
		duration, err := time.ParseDuration(n.Text())
		if err != nil {
			return b.reportWrongType(n, t)
		}
		dst.SetInt(int64(duration))
	case catalog.Text:
		unmarshaler, _ := dst.Addr().Interface().(encoding.TextUnmarshaler)
		if err := guard(func() error { return unmarshaler.UnmarshalText([]byte(n.Text())) }); err != nil {
			return b.complain(n, diag.BadValue, "be valid").WithHint(NewConcealer(n).Message(err.Error()))
		}
	case catalog.Path:
		return b.setPath(n, t, dst)
	default:
		dst.SetString(n.Text())
	}
	return nil
}

func (b *Binder) setPath(n *tree.Node, t *catalog.Type, dst reflect.Value) *diag.Diagnostic {
	if n.Text() == "" {
		return b.complain(n, diag.BadValue, "be a path")
	}
	if strings.ContainsFunc(n.Text(), unicode.IsControl) {
		problem := b.complain(n, diag.BadValue, "be a path with no control character")
		if n.Masked() == "" {
			problem.Hint = tomlread.SingleQuotesHint(n.Text())
		}
		return problem
	}
	fsys, name := typed.Locate(n)
	label := cmp.Or(n.Masked(), name)
	dst.Set(reflect.ValueOf(catalog.NewFilePath(fsys, name, label)).Convert(t.Go))
	return nil
}
