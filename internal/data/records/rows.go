package records

import "bytes"

// splitter cuts a CSV or TSV file into rows. encoding/csv would not do: it drops blank
// lines, bounds no record, and lets one stray quote in a TSV file swallow the rows after it.
type splitter struct {
	in        *input
	delimiter byte
	quotes    string // as in [Options]
	cells     [][]byte

	// The rest is for the rows below the header, whose quotes can be read in two ways (quotes.go).
	layout   *layout
	evidence evidence
	// howToSettle ends the error for quotes that have two readings. It is "" for a look ahead, which reads on instead.
	howToSettle string
}

// next returns a row's cells, still in their quotes, and the number of its first line.
// That number is 0 at the end of the file, and with an error.
func (s *splitter) next() (cells [][]byte, line int, err error) {
	end, err := s.in.lineEnd(0)
	if end == 0 || err != nil {
		return nil, 0, err
	}
	switch {
	case s.quotes == "text" || !hasByte(s.in.data[:end], '"'):
		s.split(s.in.data[:end], quotesAreText)
	case s.layout == nil:
		end = s.splitWithNoHeader(end)
	case s.quotes == "enclose":
		end, err = s.splitQuoted(end)
	default:
		end, err = s.splitQuotes(end)
	}
	if err != nil {
		return nil, 0, err
	}
	line = s.in.line
	s.in.consume(end)
	return s.cells, line, nil
}

// splitWithNoHeader splits a row while no width is known. A quote is text if nothing closes it, or if the row
// would go on past its line in a table of tabs or pipes. It gets the end of the first line, and returns the end of the row.
func (s *splitter) splitWithNoHeader(lineEnd int) int {
	end, err := s.splitQuoted(lineEnd)
	oftenUnquoted := s.quotes == "" && (s.delimiter == '\t' || s.delimiter == '|')
	if err == nil && (end == lineEnd || !oftenUnquoted) {
		return end
	}
	s.split(s.in.data[:lineEnd], quotesAreText)
	return lineEnd
}

func hasOddQuotes(text []byte) bool { return bytes.Count(text, []byte(`"`))%2 == 1 }

// splitQuoted splits a row whose quotes enclose cells. If a cell has line breaks, it reads on until the quotes balance.
// It gets the end of the first line, and returns the end of the row.
func (s *splitter) splitQuoted(end int) (int, error) {
	if closed := s.split(s.in.data[:end], quotesEnclose); closed {
		return end, nil
	}
	open := hasOddQuotes(s.in.data[:end])
	for open {
		next, err := s.in.lineEnd(end)
		if err != nil {
			return 0, err
		}
		if next == end {
			break
		}
		open = !hasOddQuotes(s.in.data[end:next])
		end = next
	}
	if closed := s.split(s.in.data[:end], quotesEnclose); !closed {
		return 0, errorAt(s.in.line, "a quoted cell is not closed: the file is cut off, or has a stray quote")
	}
	return end, nil
}

// quoting says what a double quote at the start of a cell means.
type quoting bool

const (
	quotesEnclose quoting = true
	quotesAreText quoting = false
)

// split sets the cells, and reports whether each quoted cell is closed.
func (s *splitter) split(row []byte, quotes quoting) bool {
	s.cells = s.cells[:0]
	row = bytes.TrimRight(row, "\r\n")
	if s.delimiter == ' ' {
		s.cells = append(s.cells, bytes.Fields(row)...)
		return true
	}
	for {
		quoted := notQuoted
		if quotes == quotesEnclose {
			quoted = s.quotedLength(row)
		}
		if quoted == notClosed {
			return false
		}
		unquoted := bytes.IndexByte(row[quoted:], s.delimiter)
		if unquoted < 0 {
			s.cells = append(s.cells, row)
			return true
		}
		end := quoted + unquoted
		s.cells = append(s.cells, row[:end])
		row = row[end+1:]
	}
}

// These are the results of [splitter.quotedLength] where there is no quoted cell to measure.
const (
	notQuoted = 0
	notClosed = -1
)

// quotedLength returns the length of the quoted cell that row starts with.
func (s *splitter) quotedLength(row []byte) int {
	rest := bytes.TrimLeft(row, " ")
	if len(rest) == 0 || rest[0] != '"' {
		return notQuoted
	}
	rest = rest[1:]
	for {
		quote := bytes.IndexByte(rest, '"')
		if quote < 0 {
			return notClosed
		}
		rest = rest[quote+1:]
		if len(rest) > 0 && rest[0] == '"' { // A doubled quote stands for one quote in the cell.
			rest = rest[1:]
			continue
		}
		after := bytes.TrimLeft(rest, " ")
		if len(after) == 0 || after[0] == s.delimiter {
			return len(row) - len(after)
		}
		quotation := row[:len(row)-len(rest)]
		if hasByte(quotation, '\n') || hasByte(quotation, s.delimiter) {
			return notClosed
		}
		return notQuoted // The cell is text that only starts with a quotation.
	}
}
