package records

import (
	"bytes"
	"math"

	"github.com/regimen/regimen/internal/wording"
)

// column reads the numbers of one field. Whether 1,234 is about one or about a
// thousand depends on the other values, so the column keeps the evidence until the end.
type column struct {
	name  string
	check func(float64) string

	// The format of the file sets these.
	allowsDecimalComma  bool // a comma may be the decimal mark
	expectsDecimalComma bool // a comma is the usual decimal mark
	holdsCounts         bool // sizes are whole numbers, so that any point is suspect
	holdsSteps          bool // the values are steps, in which a mark before three digits separates thousands
	pointIsDecimal      bool // a point never separates thousands, so that no evidence is needed

	// findArray returns the array that a field's text holds, or nil. It is nil if the format has no arrays.
	findArray    func(text []byte) []byte
	holdsArrays  bool // a value was an array
	holdsNumbers bool // a value was no array

	// This is the evidence, which [checkMarks] weighs.
	comma, point sighting
	largestWhole float64 // of the values with no mark
}

// parse returns the number that text holds, or an error that says why it is no size.
func (c *column) parse(text []byte, line int) (float64, error) {
	text = unquote(text)
	value, ok := parseNumber(text, c.allowsDecimalComma)
	fault := ""
	switch {
	case len(text) == 0 || string(text) == "null":
		return 0, fieldError(line, c.name, "the value is missing")
	case c.holdsSteps && hasThousandsSeparator(text, value):
		fault = "written with a thousands separator; write the step in digits alone"
	case !ok && isNumberWithCommas(text):
		fault = "ambiguous: write a decimal point, and no thousands separator"
	case !ok && math.IsInf(value, 0):
		fault = "not finite"
	case !ok:
		fault = "not a number"
	case c.check != nil:
		fault = c.check(value)
	}
	if fault != "" {
		return 0, fieldError(line, c.name, "%s is %s", wording.Brief(string(text)), fault)
	}
	if !c.pointIsDecimal {
		c.noteMark(text, value, line)
	}
	return value, nil
}

// groupedStep matches a whole number in groups of three digits, such as 1,300 or 1 300 000.
var groupedStep = lazyRegexp(`^[1-9][0-9]{0,2}([.,'’ \x{A0}\x{202F}][0-9]{3})+$`)

// hasThousandsSeparator reports whether a step, which was read as value, is written in groups.
// 10.000 may be the step 10 with three decimals, so [checkMarks] is left to judge it.
func hasThousandsSeparator(text []byte, value float64) bool {
	hasZeroDecimals := bytes.HasSuffix(text, []byte(".000")) && value >= 1
	return groupedStep().Match(text) && !hasZeroDecimals
}

func isNumberWithCommas(text []byte) bool {
	return hasByte(text, ',') && isNumeric(bytes.ReplaceAll(text, []byte(","), nil))
}
