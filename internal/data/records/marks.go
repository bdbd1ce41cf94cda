package records

import "slices"

// sighting sums up the values of a column that have one of the marks, a comma or a point.
type sighting struct {
	// line and text are those of the first such value.
	line int
	text string
	// provenDecimal is set once a value has the mark where no thousands separator can be, as 3.5 does.
	provenDecimal bool
	largest       float64
}

// grouped matches a number whose mark could separate thousands, such as 1,024.
var grouped = lazyRegexp(`^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$`)

func (s *sighting) note(text []byte, value float64, line int) {
	if !s.seen() {
		s.line = line
		s.text = string(text)
	}
	if !s.provenDecimal && !grouped().Match(text) {
		s.provenDecimal = true
	}
	s.largest = max(s.largest, value)
}

func (s *sighting) seen() bool { return s.line > 0 }

func (s *sighting) maySeparateThousands() bool { return s.seen() && !s.provenDecimal }

// noteMark adds a value to the column's evidence.
func (c *column) noteMark(text []byte, value float64, line int) {
	switch {
	case hasByte(text, ','):
		c.comma.note(text, value, line)
	case hasByte(text, '.'):
		c.point.note(text, value, line)
	default:
		c.largestWhole = max(c.largestWhole, value)
	}
}

// checkMarks returns an error if a mark in one of a file's columns may have been a thousands separator.
func checkMarks(columns []*column) error {
	fileHasCommas := slices.ContainsFunc(columns, func(c *column) bool { return c.comma.seen() })
	for _, c := range columns {
		if doubtful := c.doubtfulMark(fileHasCommas); doubtful != nil {
			return fieldError(doubtful.line, c.name,
				"%q is ambiguous: its mark may be a decimal one or separate thousands; save the numbers with no thousands separator",
				doubtful.text)
		}
	}
	return nil
}

// doubtfulMark returns the sighting of a mark that cannot safely be read as a decimal one, or nil.
func (c *column) doubtfulMark(fileHasCommas bool) *sighting {
	// A spreadsheet that groups whole numbers writes 640 beside 1.024, and never 1024.
	wholesHaveThreeDigits := c.largestWhole >= 100 && c.largestWhole < 1000
	looksGrouped := wholesHaveThreeDigits && c.largestWhole > max(c.comma.largest, c.point.largest)

	commaIsSuspect := !c.expectsDecimalComma || looksGrouped || c.point.seen()
	if commaIsSuspect && c.comma.maySeparateThousands() {
		return &c.comma
	}
	// Where the decimal mark is a comma, the point is what separates thousands.
	pointsMayGroupWholes := c.expectsDecimalComma && c.largestWhole > 0
	pointIsSuspect := fileHasCommas || looksGrouped || c.holdsCounts || pointsMayGroupWholes
	if pointIsSuspect && c.point.maySeparateThousands() {
		return &c.point
	}
	return nil
}
