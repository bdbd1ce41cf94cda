package tree

import (
	"regexp"
	"strconv"
	"strings"
)

const digits = `\d(_?\d)*`

var (
	pythonFloat = regexp.MustCompile(`^[+-]?(` + digits + `\.(` + digits + `)?|\.?` + digits + `)([eE][+-]?` + digits + `)?$`)
	pythonBased = regexp.MustCompile(`^[+-]?0[xXoObB]\w+$`)
)

// PythonValue reads a boolean, a number or None as Python spells it. It returns nil for any other text.
func PythonValue(text string) *Node {
	switch {
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"): // Hydra reads FALSE too.
		return NewScalar(strings.EqualFold(text, "true"))
	case text == "None":
		return &Node{Kind: Null}
	case pythonBased.MatchString(text):
		if i, err := strconv.ParseInt(text, 0, 64); err == nil {
			return &Node{Kind: Int, Value: i}
		}
	case pythonFloat.MatchString(text) && strings.ContainsAny(text, ".eE"):
		if f, ok := ParseNumber(text); ok {
			return &Node{Kind: Float, Value: f}
		}
	}
	return nil
}
