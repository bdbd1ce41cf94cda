package plainread

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The forms of YAML 1.1's numbers, as PyYAML has them. OmegaConf adds floats with no point, such as 1e-4, and with no sign in the exponent.
var (
	integerForm = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(:[0-5]?\d)*)$`)
	floatForm   = regexp.MustCompile(`^([-+]?(\d[\d_]*\.[\d_]*([eE][-+]\d+)?|\d+(_\d+)*(\.[\d_]*)?[eE][-+]?\d+|\d[\d_]*(:[0-5]?\d)+\.[\d_]*)|\.\d[\d_]*([eE][-+]\d+)?)$`)
)

var errBigInteger = errors.New("the integer does not fit in 64 bits")

var words = func() map[string]any {
	all := map[string]any{"": nil, "~": nil, ".NaN": math.NaN(), ".NAN": math.NaN(), ".nan": math.NaN()}
	for word, value := range map[string]any{"Null": nil, "Yes": true, "True": true, "On": true, "No": false, "False": false, "Off": false,
		".Inf": math.Inf(1), "+.Inf": math.Inf(1), "-.Inf": math.Inf(-1)} {
		all[word], all[strings.ToLower(word)], all[strings.ToUpper(word)] = value, value, value
	}
	return all
}()

// scalarOf returns nil, a bool, an int64, a float64 or a string.
func scalarOf(n *yaml.Node) (any, error) {
	tag := tagOf(n)
	if tag == "!!str" || tag == "" && n.Style != 0 {
		return n.Value, nil
	}
	value, err := typed(n.Value)
	if tag == "" || err != nil {
		return value, err
	}
	if number, err := strconv.ParseFloat(n.Value, 64); tag == "!!float" && err == nil {
		return number, nil
	}
	if fmt.Sprintf("%T", value) != map[string]string{"!!null": "<nil>", "!!bool": "bool", "!!int": "int64", "!!float": "float64"}[tag] {
		return nil, tagError(tag)
	}
	return value, nil
}

// tagOf returns the tag that is written before a node, or "".
func tagOf(n *yaml.Node) string {
	if n.Style&yaml.TaggedStyle == 0 {
		return ""
	}
	return n.ShortTag()
}

func tagError(tag string) error { return fmt.Errorf("this value cannot be read with the tag %q", tag) }

func typed(text string) (any, error) {
	if value, isWord := words[text]; isWord {
		return value, nil
	}
	if !strings.ContainsAny(text[:1], "+-.0123456789") {
		return text, nil
	}
	// Most numbers are this simple, and the patterns are slow. A leading zero would make it octal.
	if '1' <= text[0] && text[0] <= '9' {
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return number, nil
		}
	}
	digits, isNegative := strings.CutPrefix(strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+"), "-")
	// With colons, a number is in base 60.
	switch {
	case integerForm.MatchString(text):
		const mostDigits = 100
		var total, part big.Int
		for piece := range strings.SplitSeq(digits, ":") {
			base := 0
			if piece != digits {
				base = 10
			}
			if _, ok := part.SetString(piece[:min(len(piece), mostDigits)], base); !ok || len(digits) > mostDigits {
				return nil, errBigInteger
			}
			total.Add(total.Mul(&total, big.NewInt(60)), &part)
		}
		if isNegative {
			total.Neg(&total)
		}
		if !total.IsInt64() {
			return nil, errBigInteger
		}
		return total.Int64(), nil
	case floatForm.MatchString(text):
		total := 0.0
		for piece := range strings.SplitSeq(digits, ":") {
			part, _ := strconv.ParseFloat(piece, 64) // Out of range gives infinity, as in Python.
			total = float64(total*60) + part
		}
		if isNegative {
			total = -total
		}
		return total, nil
	}
	return text, nil
}
