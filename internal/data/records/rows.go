package records

import (
	"bytes"
)

// splitter cuts a CSV or TSV file into rows. encoding/csv would not do: it drops blank
// lines, bounds no record, and lets one stray quote in a TSV file swallow the rows after it.
type splitter struct {
	in        *input
	delimiter byte
	width     int // of the header, once that is known
	cells     [][]byte
}

// next returns a row's cells, still in their quotes, and its first line. At the end of the file that is 0.
func (s *splitter) next() (cells [][]byte, line int, err error) {
	end, err := s.in.lineEnd(0)
	if end == 0 || err != nil {
		return nil, 0, err
	}
	if !s.split(s.in.data[:end], true) {
		if s.delimiter == '\t' && s.looksWhole(s.in.data[:end]) {
			end, err = s.splitStrayQuote(end)
		} else {
			end, err = s.splitLongRow(end)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	line = s.in.line
	s.in.consume(end)
	return s.cells, line, nil
}

func (s *splitter) looksWhole(line []byte) bool {
	return bytes.Count(line, []byte{s.delimiter})+1 >= s.width
}

// splitStrayQuote splits a line that is a whole row without quoting, which tab-separated
// files often do not use. Its quote opens a cell only if lines that are no rows go on to close it.
func (s *splitter) splitStrayQuote(end int) (int, error) {
	for last := end; ; {
		next, err := s.in.lineEnd(last)
		if err != nil {
			return 0, err
		}
		line := s.in.data[last:next]
		if next == last || s.looksWhole(line) {
			break
		}
		if last = next; bytes.Count(line, []byte(`"`))%2 == 1 {
			if s.split(s.in.data[:last], true) {
				return last, nil
			}
			break
		}
	}
	s.split(s.in.data[:end], false)
	return end, nil
}

// splitLongRow reads on to the line at which the quotes balance.
func (s *splitter) splitLongRow(end int) (int, error) {
	for quotes := bytes.Count(s.in.data[:end], []byte(`"`)); quotes%2 == 1; {
		next, err := s.in.lineEnd(end)
		if err != nil {
			return 0, err
		}
		if next == end {
			break
		}
		quotes, end = quotes+bytes.Count(s.in.data[end:next], []byte(`"`)), next
	}
	if !s.split(s.in.data[:end], true) {
		return 0, errorAt(s.in.line, "a quoted cell is not closed: the file is cut off, or has a stray quote")
	}
	return end, nil
}

// split sets the cells, and reports whether each quoted one ends as it should.
func (s *splitter) split(row []byte, quoting bool) bool {
	s.cells, row = s.cells[:0], bytes.TrimRight(row, "\r\n")
	if s.delimiter == ' ' {
		s.cells = append(s.cells, bytes.Fields(row)...)
		return true
	}
	for {
		quoted := 0
		if quoting {
			if quoted = s.quotedLength(row); quoted < 0 {
				return false
			}
		}
		end := bytes.IndexByte(row[quoted:], s.delimiter)
		if end < 0 {
			s.cells = append(s.cells, row)
			return true
		}
		s.cells, row = append(s.cells, row[:quoted+end]), row[quoted+end+1:]
	}
}

// quotedLength returns the length of the quoted cell that row starts with, 0 if it is not quoted, or -1 if it is not closed.
func (s *splitter) quotedLength(row []byte) int {
	inside := bytes.TrimLeft(row, " ")
	if len(inside) == 0 || inside[0] != '"' {
		return 0
	}
	for inside = inside[1:]; ; {
		quote := bytes.IndexByte(inside, '"')
		if quote < 0 {
			return -1
		}
		inside = inside[quote+1:]
		switch after := bytes.TrimLeft(inside, " "); {
		case len(inside) > 0 && inside[0] == '"':
			inside = inside[1:]
		case len(after) == 0 || after[0] == s.delimiter:
			return len(row) - len(after)
		case bytes.Count(row[:len(row)-len(inside)], []byte("\n")) == 0 && bytes.IndexByte(row[:len(row)-len(inside)], s.delimiter) < 0:
			return 0 // It is text that only starts with a quotation.
		default:
			return -1
		}
	}
}
