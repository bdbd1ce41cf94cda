package expr

import (
	"math"
	"math/big"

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

// leftToRight returns the function that joins numbers by the operators, of which there is one between each two.
func leftToRight(operators ...string) func(numbers []any) (any, error) {
	return func(numbers []any) (result any, err error) {
		result = numbers[0]
		for i := 0; i < len(operators) && err == nil; i++ {
			result, err = apply(operators[i], result, numbers[i+1])
		}
		return result, err
	}
}

// apply returns the result of a binary operator. Two integers give an integer, except under "/" or a negative exponent.
func apply(operator string, a, b any) (any, error) {
	x, y := tree.AsFloat(a), tree.AsFloat(b)
	divides := operator == "/" || operator == "//" || operator == "%"
	negativePower := operator == "**" && y < 0
	if (divides && y == 0) || (negativePower && x == 0) {
		return nil, errZeroDivision
	}
	i, aWhole := a.(int64)
	j, bWhole := b.(int64)
	if aWhole && bWhole && !negativePower {
		return applyToInts(operator, big.NewInt(i), big.NewInt(j))
	}
	return applyToFloats(operator, x, y)
}

func applyToFloats(operator string, x, y float64) (any, error) {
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
	case "**":
		result = pymath.Pow(x, y)
		if math.IsNaN(result) {
			return nil, errNotReal
		}
	}
	if !isFinite(result) {
		return nil, errOverflow
	}
	return result, nil
}

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// applyToInts works with integers of any size, so that an overflow can be told from the exact result.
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
		// A fraction has no negative zero, but 0 / -1 is -0.0 in Python.
		sign := float64(a.Int64()) / float64(b.Int64())
		return math.Copysign(quotient, sign), nil
	case "//":
		result, _ = floorDivMod(a, b)
	case "%":
		_, result = floorDivMod(a, b)
	case "**":
		// Only -1, 0 and 1 stay small under such an exponent. Any other power could take very long to work out.
		if a.BitLen() > 1 && b.Int64() >= 64 {
			return nil, errIntOverflow
		}
		result.Exp(a, b, nil)
	}
	return narrow(result)
}

// floorDivMod is Python's divmod: the quotient is rounded down, and the remainder has the sign of b.
func floorDivMod(a, b *big.Int) (quotient, remainder *big.Int) {
	quotient, remainder = new(big.Int).QuoRem(a, b, new(big.Int))
	if remainder.Sign()*b.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, b)
	}
	return quotient, remainder
}

// narrow returns i as an int64, if it fits.
func narrow(i *big.Int) (any, error) {
	if !i.IsInt64() {
		return nil, errIntOverflow
	}
	return i.Int64(), nil
}
