package records

import (
	"bytes"
	"errors"
	"io"
)

// A table either encloses awkward cells in quotes, or uses no quoting and has quotation marks in its text.
// Nothing in the file says which. Most rows are the same under both readings. Where a row is not, the reading
// that gives it the header's width is taken, and that is evidence about the rows where both readings do.

// evidence is what the rows so far show about a table's quoting.
type evidence struct {
	quoted      bool // a row had the header's width only if quotes enclose cells
	unquoted    bool // a row had the header's width only if quotes are text
	lookedAhead bool // the later rows have been searched for evidence too
}

// splitQuotes splits a row whose first line, which ends at lineEnd, has a quote. It returns the end of the row.
func (s *splitter) splitQuotes(lineEnd int) (int, error) {
	textCells := bytes.Count(s.in.data[:lineEnd], []byte{s.delimiter}) + 1
	quotedEnd, err := s.splitQuoted(lineEnd)
	quotedFits := err == nil && s.layout.fits(s.cells)
	isOneLine := err == nil && quotedEnd == lineEnd
	readingsAgree := isOneLine && len(s.cells) == textCells
	if readingsAgree || (isOneLine && quotedFits && s.evidence.quoted) {
		return lineEnd, nil
	}
	s.split(s.in.data[:lineEnd], quotesAreText)
	textFits := s.layout.fits(s.cells)

	quotes := quotesEnclose
	switch {
	case !textFits && err != nil:
		return 0, err
	case !textFits:
		s.evidence.quoted = true
	case !quotedFits:
		// In a table that uses quoting, an open quote is damage. Tab-separated files are often pieced together, and may mix both.
		if s.evidence.quoted && s.delimiter != '\t' && err != nil {
			return 0, err
		}
		endsInQuote := err != nil && s.in.data[lineEnd-1] != '\n'
		if endsInQuote && !s.evidence.unquoted && s.delimiter != '|' && s.howToSettle != "" {
			return 0, errorAt(s.in.line, "the file ends in an open quote: either it is cut off, "+
				"or its quotes are text; to say which, %s", s.howToSettle)
		}
		s.evidence.unquoted = true
		quotes = quotesAreText
	case isOneLine:
		// Both fit only because a row may have spare empty cells, so the exact width decides.
		if textCells == s.layout.width {
			quotes = quotesAreText
		}
	default:
		var isCertain bool
		if quotes, isCertain = s.chooseForLines(quotedEnd); !isCertain && s.howToSettle != "" {
			return 0, errorAt(s.in.line, "either the quotes enclose a cell with line breaks, or they are text "+
				"and each line is a row; to say which, %s", s.howToSettle)
		}
	}
	end := lineEnd
	if quotes == quotesEnclose {
		end = quotedEnd
	}
	s.split(s.in.data[:end], quotes)
	return end, nil
}

// chooseForLines decides whether the lines up to end are one row with line breaks in a quoted cell, or several rows.
func (s *splitter) chooseForLines(end int) (_ quoting, isCertain bool) {
	rows, others, haveSizes := s.countRowsAsText(s.in.data[:end])
	if others > 0 {
		if s.evidence.unquoted && rows > 1 {
			return quotesAreText, true // One of the rows is faulty, and must not vanish in a cell.
		}
		s.evidence.quoted = true
		return quotesEnclose, true
	}
	s.lookAhead(end)
	switch {
	case s.evidence.unquoted:
		return quotesAreText, true
	case s.evidence.quoted: // A table of tabs may mix both ways.
		return quotesEnclose, !haveSizes || s.delimiter != '\t'
	case s.delimiter == '|': // Speech corpora use pipes so as to need no quoting.
		return quotesAreText, true
	}
	return quotesEnclose, !haveSizes
}

// countRowsAsText counts the lines that have the header's width if quotes are text, and the other lines that are not blank.
// It also reports whether all the lines of that width have numbers where the sizes are.
func (s *splitter) countRowsAsText(lines []byte) (rows, others int, haveSizes bool) {
	haveSizes = true
	for line := range bytes.Lines(lines) {
		s.split(line, quotesAreText)
		switch {
		case isBlankRow(s.cells):
		case s.layout.fits(s.cells):
			rows++
			haveSizes = haveSizes && s.layout.hasSizes(s.cells)
		default:
			others++
		}
	}
	return rows, others, haveSizes
}

// lookAhead searches the rows after the offset from for evidence, if there is none yet. It does so once, within [mostReadAhead].
func (s *splitter) lookAhead(from int) {
	if s.evidence.lookedAhead || s.evidence.quoted || s.evidence.unquoted {
		return
	}
	s.evidence.lookedAhead = true
	for len(s.in.data) < mostReadAhead {
		if grew, _ := s.in.more(); !grew { // A failure is met again where the data ends.
			break
		}
	}
	// The end of the window cuts a row in two, which is no evidence.
	margin := blockSize
	if errors.Is(s.in.err, io.EOF) {
		margin = 0
	}
	scout := splitter{in: s.in.preview(), delimiter: s.delimiter, layout: s.layout, evidence: s.evidence}
	scout.in.consume(from)
	for len(scout.in.data) > margin && scout.evidence == s.evidence {
		if _, line, _ := scout.next(); line == 0 {
			break
		}
	}
	s.evidence = scout.evidence
}
