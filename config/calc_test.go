package config_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func calcOf(expression string) fileSet {
	return mainOnly("v = '${calc: " + expression + "}'\nt = { steps = 1000, a-b = 2 }\nlist = [4]\ntext = '5'\non = true\nbig = inf")
}

// The results are Python's, types included.
func TestCalcResults(t *testing.T) {
	for expression, want := range map[string]any{
		"1 + 2 * 3 - 4": 3, "(1 + 2) * 3": 9, "10 - 3 - 2": 5, "2 ** 3 ** 2": 512, "-2 ** 2": -4, "2 ** -1": 0.5, "0 ** 0": 1, "- + -1": 1,
		"4 / 2": 2.0, "7 // 2": 3, "-7 // 2": -4, "-7 % 3": 2, "7 % -3": -2, "7.5 // 2": 3.0, "-7.5 % 2": 0.5, "1 // 0.1": 9.0,
		"0.1 + 0.2": 0.30000000000000004, "0 / -1": math.Copysign(0, -1), "9007199254740993 / 3": 3002399751580331.0,
		"(-2) ** 63": math.MinInt64, "(-1) ** 9223372036854775807": -1, "1e-3 * 1_000": 1.0, "0x10 + .5": 16.5,
		"round(0.5)": 0, "round(1.5)": 2, "round(-2.5)": -2, "round(2.675, 2)": 2.67, "round(1250, -2)": 1200, "round(1350.0, -2)": 1400.0,
		"floor(-0.5)": -1, "ceil(1.1)": 2, "sqrt(16)": 4.0, "min(1, 1.0)": 1, "max(1, 2.0, 2)": 2.0,
		"round(0.05 * t.steps)": 50, "t.steps-1": 999, `t."a-b" * ${t.a-b}`: 4, "list.0 + ${calc: 1}": 5, "${env:N} * ${env:GONE:-0.5}": 6.0,
	} {
		t.Run(expression, func(t *testing.T) {
			if i, whole := want.(int); whole {
				want = int64(i)
			}
			assert.Equal(t, comparableTOML([]any{want}), comparableTOML([]any{valueAt[any](t, calcOf(expression).mustLoad(t, drawnVars), "v")}))
		})
	}
}

func TestCalcMistakes(t *testing.T) {
	for phrase, expressions := range map[string][]string{
		"divides by zero": {"1 / 0", "1 // 0", "1.0 % 0.0", "0 ** -1"},
		"overflows": {
			"9223372036854775807 + 1", "2 ** 63", "9 ** 9 ** 9", "(-2) ** 63 // -1", "1e308 * 10", "10.0 ** 400", "round(1e19)", "1e999", "9223372036854775808",
		},
		"negative number": {"sqrt(-1)", "(-8) ** 0.5"},
		"finite numbers":  {"text + 1", "on + 1", "list", "big", "${null}", "${env:WORD}"},
		"no function":     {"exec(1)", "math.log(2)"},
		"takes":           {"min(1)", "sqrt(1, 2)", "round(1, 0.5)"},
		"expected":        {"", "1 +", "(1", "1 2", "1 < 2"},
		"written **":      {"2 ^ 3"},
	} {
		for _, expression := range expressions {
			t.Run(expression, func(t *testing.T) { oneFault(t, calcOf(expression).faults(t, drawnVars), "calc", phrase) })
		}
	}
}
