package tree

import (
	"strconv"
	"strings"
)

// IsUntyped reports whether n is a variable's text, which may serve as a number or a boolean.
func (n *Node) IsUntyped() bool { return n.Kind == String && n.Ref != nil && n.Ref.Untyped }

// Number returns the int64 or float64 that n is, or that it spells if it is a variable's text.
func (n *Node) Number() (number any, ok bool) {
	if n.IsUntyped() {
		return ParseNumber(n.Text())
	}
	return n.Value, n.Kind == Int || n.Kind == Float
}

// AsFloat returns an int64 or a float64 as a float64.
func AsFloat(number any) float64 {
	if i, ok := number.(int64); ok {
		return float64(i)
	}
	f, _ := number.(float64)
	return f
}

// WholeNumber returns f as an integer, if it is one that an int64 holds.
func WholeNumber(f float64) (int64, bool) {
	inRange := f >= -1<<63 && f < 1<<63
	return int64(f), inRange && float64(int64(f)) == f
}

// ParseNumber reads a variable's text as an int64 or a float64. The number is nil if the text is none.
func ParseNumber(text string) (number any, ok bool) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "_") || strings.HasSuffix(text, "_") || strings.Contains(text, "__") {
		return nil, false
	}
	text = strings.ReplaceAll(text, "_", "")
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return i, true
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.ContainsAny(text, "xX") {
		return nil, false
	}
	return f, true
}
