package expr

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// function is one that a calculation can call.
type function struct {
	minArgs, maxArgs int
	takes            string // the same two bounds, in words
	run              func(args []any) (any, error)
	params, doc      string
}

var functions = map[string]function{
	"min": {
		minArgs: 2, maxArgs: math.MaxInt, takes: "two or more arguments", run: extreme(-1),
		params: "a, b, ...", doc: "The smallest of the numbers.",
	},
	"max": {
		minArgs: 2, maxArgs: math.MaxInt, takes: "two or more arguments", run: extreme(+1),
		params: "a, b, ...", doc: "The largest of the numbers.",
	},
	"round": {
		minArgs: 1, maxArgs: 2, takes: "one or two arguments", run: round,
		params: "x, digits", doc: "The nearest integer, or the nearest number with so many digits after the point. A half goes to the even one.",
	},
	"floor": {
		minArgs: 1, maxArgs: 1, takes: "one argument", run: toInt(math.Floor),
		params: "x", doc: "The largest integer that is not above x.",
	},
	"ceil": {
		minArgs: 1, maxArgs: 1, takes: "one argument", run: toInt(math.Ceil),
		params: "x", doc: "The smallest integer that is not below x.",
	},
	"sqrt": {
		minArgs: 1, maxArgs: 1, takes: "one argument", run: sqrt,
		params: "x", doc: "The square root of x.",
	},
}

// FunctionDoc describes a function for people.
type FunctionDoc struct {
	// Params lists the arguments, such as "x, digits".
	Name, Params, Doc string
}

// OwnFunctions describes the functions that calc has without any being registered, sorted by name.
func OwnFunctions() (docs []FunctionDoc) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		docs = append(docs, FunctionDoc{Name: name, Params: functions[name].params, Doc: functions[name].doc})
	}
	return docs
}

// exact returns a number with no rounding, which a large int64 would suffer as a float64.
func exact(number any) *big.Float {
	if i, ok := number.(int64); ok {
		return new(big.Float).SetInt64(i)
	}
	return big.NewFloat(tree.AsFloat(number))
}

// extreme returns the function min for the direction -1, and max for +1. Of equal arguments, the first wins.
func extreme(direction int) func([]any) (any, error) {
	return func(args []any) (any, error) {
		best := args[0]
		for _, arg := range args[1:] {
			if exact(arg).Cmp(exact(best)) == direction {
				best = arg
			}
		}
		return best, nil
	}
}

// toInt returns a function that turns a float into an integer by rounding, and leaves an integer as it is.
func toInt(rounding func(float64) float64) func([]any) (any, error) {
	return func(args []any) (any, error) {
		f, isFloat := args[0].(float64)
		if !isFloat {
			return args[0], nil
		}
		whole, _ := big.NewFloat(rounding(f)).Int(nil)
		return narrow(whole)
	}
}

func sqrt(args []any) (any, error) {
	if tree.AsFloat(args[0]) < 0 {
		return nil, errNotReal
	}
	return math.Sqrt(tree.AsFloat(args[0])), nil
}

// round rounds halves to even. With a number of digits, it keeps the type of its argument.
func round(args []any) (any, error) {
	if len(args) == 1 {
		return toInt(math.RoundToEven)(args)
	}
	digits, whole := args[1].(int64)
	if !whole {
		return nil, calcErrorf("calc's round takes an integer as its number of digits")
	}
	const beyondAnyFloat = 400
	digits = min(max(digits, -beyondAnyFloat), beyondAnyFloat)
	f, isFloat := args[0].(float64)
	switch {
	case digits >= 0 && isFloat:
		return strconv.ParseFloat(strconv.FormatFloat(f, 'f', int(digits), 64), 64)
	case digits >= 0:
		return args[0], nil
	}
	// A negative number of digits rounds to tens, hundreds and so on.
	value, _ := exact(args[0]).Rat(nil)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(-digits), nil)
	rounded := roundToMultiple(value, unit)
	if !isFloat {
		return narrow(rounded)
	}
	result, _ := rounded.Float64()
	if math.IsInf(result, 0) {
		return nil, errOverflow
	}
	return math.Copysign(result, f), nil
}

// roundToMultiple returns the multiple of unit that is nearest to value. In a tie it takes the even multiple.
func roundToMultiple(value *big.Rat, unit *big.Int) *big.Int {
	divisor := new(big.Int).Mul(value.Denom(), unit)
	count, rest := new(big.Int).DivMod(value.Num(), divisor, new(big.Int))
	twiceRest := new(big.Int).Lsh(rest, 1)
	pastHalf := twiceRest.Cmp(divisor) > 0
	oddTie := twiceRest.Cmp(divisor) == 0 && count.Bit(0) == 1
	if pastHalf || oddTie {
		count.Add(count, big.NewInt(1))
	}
	return count.Mul(count, unit)
}
