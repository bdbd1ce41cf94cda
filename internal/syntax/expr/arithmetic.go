package expr

import (
	"math"
	"math/big"
	"strconv"

	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// A number here is an int64 or a finite float64. Results are Python's. The errors
// name no operand, since one may be a variable's value.
var (
	errZeroDivision = calcErrorf("calc divides by zero")
	errIntOverflow  = calcErrorf("calc overflows: the result is too large for a 64-bit integer")
	errOverflow     = calcErrorf("calc overflows: the result is too large for a float")
	errNotReal      = calcErrorf("calc takes a root of a negative number")
)

func apply(operator string, a, b any) (any, error) {
	x, y := tree.AsFloat(a), tree.AsFloat(b)
	divides := operator == "/" || operator == "//" || operator == "%"
	if divides && y == 0 || operator == "**" && x == 0 && y < 0 {
		return nil, errZeroDivision
	}
	i, aWhole := a.(int64)
	j, bWhole := b.(int64)
	if aWhole && bWhole && (operator != "**" || j >= 0) {
		return applyToInts(operator, big.NewInt(i), big.NewInt(j))
	}
	var result float64
	switch operator {
	case "+":
		result = x + y
	case "-":
		result = x - y
	case "*":
		result = x * y
	case "/":
		result = x / y
	case "//":
		result = pymath.FloorDiv(x, y)
	case "%":
		_, result = pymath.DivMod(x, y)
	default:
		if result = pymath.Pow(x, y); math.IsNaN(result) {
			return nil, errNotReal
		}
	}
	if math.IsInf(result, 0) || math.IsNaN(result) {
		return nil, errOverflow
	}
	return result, nil
}

func applyToInts(operator string, a, b *big.Int) (any, error) {
	result := new(big.Int)
	switch operator {
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		result.Mul(a, b)
	case "/":
		quotient, _ := new(big.Rat).SetFrac(a, b).Float64()
		return math.Copysign(quotient, float64(a.Int64())/float64(b.Int64())), nil
	case "//", "%":
		_, remainder := result.QuoRem(a, b, new(big.Int))
		if remainder.Sign()*b.Sign() < 0 {
			result.Sub(result, big.NewInt(1))
			remainder.Add(remainder, b)
		}
		if operator == "%" {
			result = remainder
		}
	default:
		if a.BitLen() > 1 && b.Int64() >= 64 {
			return nil, errIntOverflow
		}
		result.Exp(a, b, nil)
	}
	return narrow(result)
}

func narrow(i *big.Int) (any, error) {
	if !i.IsInt64() {
		return nil, errIntOverflow
	}
	return i.Int64(), nil
}

type function struct {
	least, most int
	takes       string
	run         func(args []any) (any, error)
}

var functions = map[string]function{
	"min":   {2, math.MaxInt, "two or more arguments", extreme(-1)},
	"max":   {2, math.MaxInt, "two or more arguments", extreme(+1)},
	"round": {1, 2, "one or two arguments", round},
	"floor": {1, 1, "one argument", toInt(math.Floor)},
	"ceil":  {1, 1, "one argument", toInt(math.Ceil)},
	"sqrt":  {1, 1, "one argument", sqrt},
}

func exact(number any) *big.Float {
	if i, ok := number.(int64); ok {
		return new(big.Float).SetInt64(i)
	}
	return big.NewFloat(tree.AsFloat(number))
}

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
	value, _ := exact(args[0]).Rat(nil)
	rounded := roundToMultiple(value, new(big.Int).Exp(big.NewInt(10), big.NewInt(-digits), nil))
	if !isFloat {
		return narrow(rounded)
	}
	result, _ := rounded.Float64()
	if math.IsInf(result, 0) {
		return nil, errOverflow
	}
	return math.Copysign(result, f), nil
}

func roundToMultiple(value *big.Rat, unit *big.Int) *big.Int {
	divisor := new(big.Int).Mul(value.Denom(), unit)
	count, rest := new(big.Int).DivMod(value.Num(), divisor, new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(divisor); half > 0 || half == 0 && count.Bit(0) == 1 {
		count.Add(count, big.NewInt(1))
	}
	return count.Mul(count, unit)
}
