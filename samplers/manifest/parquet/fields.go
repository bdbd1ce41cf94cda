package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/regimen/regimen/internal/wording"
)

// field is something in the schema that a user can name: a single value or a whole list.
type field struct {
	name string
	// leaf is the stored column that is read for the field. That of a list is the first one inside it.
	leaf *parquet.Column
	// itemLevel is the definition level from which an entry is an item of the list, or 0 if the field is no list.
	// An empty list has one less, and a null has less still.
	itemLevel int

	number  func(parquet.Value) float64
	isOther bool  // it is neither a number nor a list with numbers in it
	refusal error // why it cannot be read, if it cannot
}

// leavesOf returns the nodes that have a stored column. The library's own types drop an annotation
// that they do not know, with which a decimal or a date could pass for an integer.
func leavesOf(table *format.FileMetaData) []format.SchemaElement {
	isGroup := func(node format.SchemaElement) bool { return !node.Type.Valid }
	return slices.DeleteFunc(slices.Clone(table.Schema), isGroup)
}

// fieldsIn returns the fields inside a group of the schema.
func fieldsIn(group *parquet.Column, leaves []format.SchemaElement) (fields []field) {
	for _, node := range group.Columns() {
		inside := fieldsIn(node, leaves)
		if node.Leaf() {
			inside = []field{leafField(node, &leaves[node.Index()])}
		}
		if node.Repeated() && len(inside) > 0 {
			inside = []field{listField(group, node, inside)}
		}
		fields = append(fields, inside...)
	}
	return fields
}

// listField returns the one field that stands for a repeated node and for the fields inside that node.
func listField(parent, repeated *parquet.Column, inside []field) field {
	list := field{
		name:      nameOf(repeated),
		leaf:      inside[0].leaf,
		itemLevel: repeated.MaxDefinitionLevel(),
		isOther:   !slices.ContainsFunc(inside, func(f field) bool { return !f.isOther }),
	}
	if annotation := parent.Type().LogicalType(); annotation != nil {
		switch annotation.Value.(type) {
		case *format.ListType:
			list.name = nameOf(parent)
		case *format.MapType:
			list.name, list.isOther = nameOf(parent), true
			list.refusal = errors.New("it holds maps, and not numbers or lists")
		}
	}
	return list
}

func nameOf(node *parquet.Column) string { return strings.Join(node.Path(), ".") }

// leafField says how the values of a stored column become numbers, or why they cannot.
func leafField(leaf *parquet.Column, node *format.SchemaElement) field {
	f := field{name: nameOf(leaf), leaf: leaf}
	switch logical := node.LogicalType.Value.(type) {
	case *format.IntType:
		f.number = plainNumber(node.Type.V, !logical.IsSigned)
	case *format.DecimalType:
		f.number = decimal(leaf.Type(), logical.Scale)
	case *format.Float16Type:
		if node.Type.V == format.FixedLenByteArray && node.TypeLength.V == 2 {
			f.number = float16
		}
	case *format.NullType:
		f.isOther, f.refusal = true, errNull
		return f
	case nil: // Older writers mark a type only as a "converted" type.
		switch converted := node.ConvertedType; {
		case !converted.Valid, converted.V >= deprecated.Int8 && converted.V <= deprecated.Int64:
			f.number = plainNumber(node.Type.V, false)
		case converted.V >= deprecated.Uint8 && converted.V <= deprecated.Uint64:
			f.number = plainNumber(node.Type.V, true)
		case converted.V == deprecated.Decimal:
			f.number = decimal(leaf.Type(), node.Scale.V)
		}
	}
	if f.number == nil {
		typeName := wording.Printable(leaf.Type().String())
		f.isOther, f.refusal = true, fmt.Errorf("its type is %s, which is not a number or a list", typeName)
	}
	return f
}

// plainNumber returns nil for a physical type that is no number.
func plainNumber(physical format.Type, isUnsigned bool) func(parquet.Value) float64 {
	switch {
	case physical == format.Int32 && isUnsigned:
		return func(v parquet.Value) float64 { return float64(v.Uint32()) }
	case physical == format.Int64 && isUnsigned:
		return func(v parquet.Value) float64 { return float64(v.Uint64()) }
	case physical == format.Int32:
		return func(v parquet.Value) float64 { return float64(v.Int32()) }
	case physical == format.Int64:
		return func(v parquet.Value) float64 { return float64(v.Int64()) }
	case physical == format.Float:
		return func(v parquet.Value) float64 { return float64(v.Float()) }
	case physical == format.Double:
		return parquet.Value.Double
	}
	return nil
}

// float16 reads a sign bit, 5 bits of exponent and 10 bits of fraction.
func float16(v parquet.Value) float64 {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	sign := 1 - 2*float64(bits>>15)
	switch exponent, fraction := int(bits>>10&0x1F), float64(bits&0x3FF); {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1F:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// decimal reads whole numbers that stand for themselves divided by 10 to the power of scale.
// Each becomes the nearest float, as it would if it were written as text.
func decimal(stored parquet.Type, scale int32) func(parquet.Value) float64 {
	const maxScale = 76 // That of Arrow's widest decimal.
	kind := stored.Kind()
	isBytes := kind == parquet.ByteArray || kind == parquet.FixedLenByteArray
	if scale < 0 || scale > maxScale || !isBytes && kind != parquet.Int32 && kind != parquet.Int64 {
		return nil
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	whole := new(big.Int)
	return func(v parquet.Value) float64 {
		switch {
		case kind == parquet.Int32:
			whole.SetInt64(int64(v.Int32()))
		case kind == parquet.Int64:
			whole.SetInt64(v.Int64())
		case v.ByteArray()[0] < 0x80:
			whole.SetBytes(v.ByteArray())
		default: // It is negative, in two's complement.
			whole.Sub(whole.SetBytes(v.ByteArray()), new(big.Int).Lsh(big.NewInt(1), uint(8*len(v.ByteArray()))))
		}
		// If floats hold both numbers exactly, one division rounds rightly.
		if whole.BitLen() <= 53 && scale <= 22 {
			return float64(whole.Int64()) / math.Pow10(int(scale))
		}
		value, _ := new(big.Rat).SetFrac(whole, divisor).Float64()
		return value
	}
}
