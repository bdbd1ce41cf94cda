package mixing

import (
	"math"
	"math/big"
)

// fractionBits is the number of bits after the point, in the fixed-point numbers of this file.
const fractionBits = 128

// ln2 is the natural logarithm of 2, in fixed point.
var ln2, _ = new(big.Int).SetString("B17217F7D1CF79ABC9E3B39803F2F6AF", 16)

// Power returns base ** alpha, for a positive base and an alpha of at least 0 that are both finite, or +Inf if that overflows.
// It works in integers and rounds once at the end, because the last bit of math.Pow differs between processors.
func Power(base, alpha float64) float64 {
	if alpha == 1 {
		return base
	}
	exactAlpha := new(big.Rat).SetFloat64(alpha)
	exponent := log2(base)
	exponent.Mul(exponent, exactAlpha.Num())
	exponent.Quo(exponent, exactAlpha.Denom())

	whole, fraction := new(big.Int).DivMod(exponent, fixedOne(), new(big.Int))
	if whole.CmpAbs(big.NewInt(1024)) >= 0 {
		return max(0, math.Inf(whole.Sign()))
	}
	result := new(big.Float).SetInt(exp2(fraction))
	rounded, _ := result.SetMantExp(result, int(whole.Int64())-fractionBits).Float64()
	return rounded
}

func fixedOne() *big.Int { return new(big.Int).Lsh(big.NewInt(1), fractionBits) }

// log2 returns the binary logarithm in fixed point. Squaring a number from 1 to 2 moves the next bit of its logarithm before the point.
func log2(number float64) *big.Int {
	fraction, exponent := math.Frexp(number)
	logarithm := new(big.Int).Lsh(big.NewInt(int64(exponent-1)), fractionBits)
	x, _ := big.NewFloat(math.Ldexp(fraction, fractionBits+1)).Int(nil)
	var square big.Int
	for bit := fractionBits - 1; bit >= 0; bit-- {
		x.Rsh(square.Mul(x, x), fractionBits)
		if x.Bit(fractionBits+1) == 1 {
			logarithm.SetBit(logarithm, bit, 1)
			x.Rsh(x, 1)
		}
	}
	return logarithm
}

// exp2 returns 2 to the power of a fraction below 1, in fixed point, as the Taylor series of e to the power of fraction × ln 2.
func exp2(fraction *big.Int) *big.Int {
	x := new(big.Int).Mul(fraction, ln2)
	x.Rsh(x, fractionBits)
	sum := new(big.Int)
	term := fixedOne()
	var product, divisor big.Int
	for k := int64(1); term.Sign() > 0; k++ {
		sum.Add(sum, term)
		term.Rsh(product.Mul(term, x), fractionBits)
		term.Quo(term, divisor.SetInt64(k))
	}
	return sum
}
