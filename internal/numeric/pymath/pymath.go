// Package pymath does the arithmetic in which Go's results differ from Python's.
package pymath

import "math"

// maxExact is the largest exponent at which a power can still be a whole number
// that someone floors, or fit in an integer.
const maxExact = 64

// Base is a positive number that is raised to many powers.
type Base struct{ x, log float64 }

// NewBase returns x as a base.
func NewBase(x float64) Base { return Base{x: x, log: math.Log(x)} }

// Pow returns x**y as C's pow does, to within a relative 1e-12, and correctly
// rounded for small whole exponents. [math.Pow] is neither: it drifts by 6e-10
// at an exponent of 5e7, and its last bit decides whether a batch size floors to 48 or 49.
func (b Base) Pow(y float64) float64 {
	x := b.x
	wholeOrHalf := 2*y == math.Trunc(2*y)
	if wholeOrHalf && math.Abs(y) <= maxExact {
		if y == math.Trunc(y) {
			return wholePower(x, int(y))
		}
		root := math.Sqrt(x)
		rootIsExact := math.FMA(root, root, -x) == 0
		if y == 0.5 || rootIsExact {
			return wholePower(root, int(2*y))
		}
	}
	if x == 0 || x == 1 {
		return math.Pow(x, y)
	}
	return math.Exp(y * b.log)
}

// Pow returns x**y, or NaN if that is not a real number.
func Pow(x, y float64) float64 {
	switch {
	case x >= 0:
		return NewBase(x).Pow(y)
	case y != math.Trunc(y):
		return math.NaN()
	case math.Mod(y, 2) == 0:
		return NewBase(-x).Pow(y)
	}
	return -NewBase(-x).Pow(y)
}

// wide is a number held as the sum of two floats, which doubles the precision.
type wide struct{ high, low float64 }

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high)
	rest := math.FMA(a.high, b.high, -product) + float64(a.high*b.low) + float64(a.low*b.high)
	high := product + rest
	return wide{high: high, low: rest - (high - product)}
}

// wholePower returns x**n by repeated squaring, in double precision so that only the result is rounded.
func wholePower(x float64, n int) float64 {
	result := wide{high: 1}
	square := wide{high: x}
	for bits := max(n, -n); bits > 0; bits >>= 1 {
		if bits&1 == 1 {
			result = result.times(square)
		}
		square = square.times(square)
	}
	power := result.high
	if n < 0 {
		// One step of Newton's method corrects the reciprocal for its rounding and for the low part.
		power = 1 / result.high
		power += float64(power * (math.FMA(-power, result.high, 1) - float64(power*result.low)))
	}
	if math.IsNaN(power) { // A step on the way overflowed.
		return math.Pow(x, float64(n))
	}
	return power
}

// DivMod returns Python's x // y and x % y for floats. y is not zero.
func DivMod(x, y float64) (quotient, remainder float64) {
	remainder = math.Mod(x, y)
	quotient = (x - remainder) / y
	switch {
	case remainder == 0:
		remainder = math.Copysign(0, y)
	case (remainder < 0) != (y < 0): // Python's remainder has the sign of y.
		quotient--
		remainder += y
	}
	if quotient == 0 {
		return math.Copysign(0, x/y), remainder
	}
	return math.Round(quotient), remainder
}

// FloorDiv returns Python's x // y for floats. y is not zero.
func FloorDiv(x, y float64) float64 {
	// Rounding can only mislead the plain quotient by landing it on a whole number.
	quotient := x / y
	floor := math.Floor(quotient)
	if floor != quotient || math.FMA(floor, y, -x) == 0 {
		return floor
	}
	quotient, _ = DivMod(x, y)
	return quotient
}
