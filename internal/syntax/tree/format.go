package tree

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/regimen/regimen/internal/wording"
)

// Escape returns the string of the config language that means exactly text.
func Escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// Reference returns the reference to a key path. A key named null needs quotes, since ${null} means no value.
func Reference(path string) string {
	if path == "null" {
		return `${"null"}`
	}
	return "${" + path + "}"
}

// FormatFloat returns the shortest text that reads back as f, spelt as Python does.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(f)), "+")
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// ScalarText returns a scalar as it reads inside a string.
func ScalarText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case float64:
		return FormatFloat(v)
	case time.Time:
		return v.Format(timeLayout(v))
	case *Awaited:
		return v.Expression
	}
	return fmt.Sprint(value)
}

// timeLayout relies on BurntSushi/toml marking times that have no offset with the name of their zone.
func timeLayout(t time.Time) string {
	switch t.Location().String() {
	case "datetime-local":
		return "2006-01-02T15:04:05.999999999"
	case "date-local":
		return time.DateOnly
	case "time-local":
		return "15:04:05.999999999"
	}
	return time.RFC3339Nano
}

// Literal returns a scalar as a config spells it. Nil is no value.
func Literal(value any) string {
	switch v := value.(type) {
	case nil:
		return `"${null}"`
	case string:
		return wording.Quote(Escape(v))
	case *Awaited:
		return wording.Quote(v.Expression)
	case float64:
		if math.IsNaN(v) && math.Signbit(v) {
			return "-nan"
		}
	}
	return ScalarText(value)
}

// Inline returns n as TOML on one line.
func (n *Node) Inline() string {
	return n.InlineWith(func(scalar *Node) string { return Literal(scalar.Value) })
}

// Unresolved is [Node.Inline] for a node whose strings still have their references, which it leaves as they are.
func (n *Node) Unresolved() string {
	return n.InlineWith(func(scalar *Node) string {
		if scalar.Kind == String {
			return wording.Quote(scalar.Text())
		}
		return Literal(scalar.Value)
	})
}

// InlineWith is [Node.Inline] with another spelling of the scalars.
func (n *Node) InlineWith(spell func(scalar *Node) string) string {
	if !n.IsContainer() {
		return spell(n)
	}
	items := make([]string, len(n.Items))
	for i, item := range n.Items {
		items[i] = item.InlineWith(spell)
		if n.Kind == Table {
			items[i] = FormatKey(item.Key) + " = " + items[i]
		}
	}
	return Enclose(n.Kind, items)
}

// Enclose returns the inline table or array of items.
func Enclose(kind Kind, items []string) string {
	switch {
	case kind == Array:
		return "[" + strings.Join(items, ", ") + "]"
	case len(items) == 0:
		return "{}"
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

// Describe says what n is, for a message. It never shows a variable's value.
func (n *Node) Describe() string {
	switch {
	case n.Masked() != "":
		return "the value of " + wording.Printable(wording.Shorten(n.Masked()))
	case n.Kind == Null:
		return "${null}"
	case n.Kind == String:
		return wording.Brief(n.Text())
	case n.Kind == Array && len(n.Items) == 1:
		return "an array of 1 item"
	case n.Kind == Array:
		return fmt.Sprintf("an array of %d items", len(n.Items))
	case n.Marker() != nil:
		return "a block of " + wording.Printable(n.Marker().Key)
	case n.Kind == Table:
		return "a table"
	}
	if _, printable := n.Value.(fmt.Stringer); n.Kind == Object && !printable {
		return fmt.Sprintf("a %T", n.Value)
	}
	return wording.Printable(wording.Shorten(ScalarText(n.Value)))
}
