package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// number says how the values of a numeric column are stored.
type number struct {
	width int // in bytes
	parse func(stored []byte) float64
}

// parseAll fills values from the start of stored, which must be long enough.
func (n number) parseAll(values []float64, stored []byte) {
	for i := range values {
		values[i] = n.parse(stored[i*n.width:][:n.width])
	}
}

func parseInt32(b []byte) float64  { return float64(int32(binary.LittleEndian.Uint32(b))) }
func parseInt64(b []byte) float64  { return float64(int64(binary.LittleEndian.Uint64(b))) }
func parseUint32(b []byte) float64 { return float64(binary.LittleEndian.Uint32(b)) }
func parseUint64(b []byte) float64 { return float64(binary.LittleEndian.Uint64(b)) }
func parseFloat(b []byte) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
}
func parseDouble(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }

// parseFloat16 reads a sign bit, 5 bits of exponent and 10 bits of fraction.
func parseFloat16(b []byte) float64 {
	bits := binary.LittleEndian.Uint16(b)
	exponent := int(bits >> 10 & 0x1F)
	fraction := float64(bits & 0x3FF)
	var value float64
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent < 0x1F:
		value = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		value = math.Inf(1)
	default:
		value = math.NaN()
	}
	if bits>>15 == 1 {
		return -value
	}
	return value
}

// setType says how a leaf's values become numbers, or why they cannot.
func (f *field) setType(node *format.SchemaElement) {
	isUnsigned := isConverted(node, deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64)
	isSigned := isConverted(node, deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64)
	switch logical := node.LogicalType.Value.(type) {
	case *format.IntType:
		f.number = plainNumber(node.Type.V, !logical.IsSigned)
	case *format.DecimalType:
		f.number, f.refusal = decimal(node, logical.Scale)
		return
	case *format.Float16Type:
		if node.Type.V == format.FixedLenByteArray && node.TypeLength.V == 2 {
			f.number = number{2, parseFloat16}
		}
	case *format.NullType:
		f.isOther = true
		f.refusal = errNull
		return
	case nil:
		if isConverted(node, deprecated.Decimal) {
			f.number, f.refusal = decimal(node, node.Scale.V)
			return
		}
		if isSigned || isUnsigned || !node.ConvertedType.Valid {
			f.number = plainNumber(node.Type.V, isUnsigned)
		}
	}
	if f.number.parse == nil {
		f.isOther = true
		f.refusal = fmt.Errorf("its type is %s, which is not a number or a list", typeName(node))
	}
}

func typeName(node *format.SchemaElement) string {
	switch {
	case node.LogicalType.Value != nil:
		if name := node.LogicalType.Value.String(); isPrintable(name) {
			return name
		}
	case node.ConvertedType.Valid:
		return fmt.Sprintf("%v with the annotation %d", node.Type.V, node.ConvertedType.V)
	}
	return node.Type.V.String()
}

// isPrintable reports whether the name of a type, which may quote the file, is fit for a message.
func isPrintable(name string) bool {
	for _, c := range name {
		if c < ' ' || c > '~' {
			return false
		}
	}
	return len(name) < 80
}

// plainNumber returns the zero value for a physical type that is no number.
func plainNumber(physical format.Type, isUnsigned bool) number {
	switch {
	case physical == format.Int32 && isUnsigned:
		return number{4, parseUint32}
	case physical == format.Int64 && isUnsigned:
		return number{8, parseUint64}
	case physical == format.Int32:
		return number{4, parseInt32}
	case physical == format.Int64:
		return number{8, parseInt64}
	case physical == format.Float:
		return number{4, parseFloat}
	case physical == format.Double:
		return number{8, parseDouble}
	}
	return number{}
}

// decimal reads whole numbers that stand for themselves divided by 10 to the power of scale.
// Each becomes the nearest float, as it would if it were written as text.
func decimal(node *format.SchemaElement, scale int32) (number, error) {
	const maxWidth, maxScale = 32, 76 // Those of Arrow's widest decimal.
	width := int(node.TypeLength.V)
	whole := new(big.Int)
	var setWhole func([]byte)
	switch node.Type.V {
	case format.Int32:
		width = 4
		setWhole = func(b []byte) { whole.SetInt64(int64(int32(binary.LittleEndian.Uint32(b)))) }
	case format.Int64:
		width = 8
		setWhole = func(b []byte) { whole.SetInt64(int64(binary.LittleEndian.Uint64(b))) }
	case format.FixedLenByteArray:
		setWhole = func(b []byte) { setTwosComplement(whole, b) }
	}
	if setWhole == nil || width < 1 || width > maxWidth || scale < 0 || scale > maxScale {
		return number{}, errors.New("its kind of decimal cannot be read; store the column as integers or floats")
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return number{width, func(b []byte) float64 {
		setWhole(b)
		// If floats hold both numbers exactly, one division rounds rightly.
		if whole.BitLen() <= 53 && scale <= 22 {
			return float64(whole.Int64()) / math.Pow10(int(scale))
		}
		value, _ := new(big.Rat).SetFrac(whole, divisor).Float64()
		return value
	}}, nil
}

func setTwosComplement(whole *big.Int, bigEndian []byte) {
	whole.SetBytes(bigEndian)
	if bigEndian[0] >= 0x80 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
	}
}
