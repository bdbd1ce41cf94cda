package records

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// row is a row of the sample that the header is looked for in.
type row struct {
	line  int
	cells []string
}

func (r row) filled() int {
	return len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return strings.TrimSpace(cell) == "" }))
}

// fullness counts the unnamed index of a pandas header as filled, or a first record with a bad size would outdo it.
func (r row) fullness() int {
	if filled := r.filled(); r.cells[0] != "" || filled < len(r.cells)-1 {
		return filled
	}
	return len(r.cells)
}

// names reports whether a cell of the row is the field. A small number
// is a name only in a row that counts its columns from 0, as pandas does.
func (r row) names(field string) bool {
	positions := findField(r.cells, field)
	if number, ok := tree.ParseIndex(field); ok && positions != nil && number < len(r.cells) {
		return positions[0] >= number && strings.TrimSpace(r.cells[positions[0]-number]) == "0"
	}
	return positions != nil
}

func (r row) hasNumber() bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return isNumeric([]byte(cell)) })
}

// hidesNumber reports whether the row is one cell only because it was split at the wrong delimiter, and is a record.
func (r row) hidesNumber() bool {
	parts := strings.FieldsFunc(r.cells[0], func(c rune) bool { return strings.ContainsRune("\t;,|", c) })
	return len(r.cells) == 1 && row{cells: parts}.hasNumber()
}

// shape is a way to read a table: its delimiter, its header and the first rows after that.
type shape struct {
	delimiter byte
	header    row
	rows      []row
}

func (r *reader) sampleRows(delimiter byte) (rows []row) {
	for s := (splitter{in: r.in.preview(), delimiter: delimiter}); len(rows) < sampleSize; {
		cells, line, _ := s.next()
		if line == 0 {
			break
		}
		sample := row{line: line}
		for _, cell := range cells {
			if !utf8.Valid(cell) {
				cell, _ = charmap.Windows1252.NewDecoder().Bytes(cell) // It has a character for every byte.
			}
			if quoted := bytes.TrimSpace(cell); bytes.HasPrefix(quoted, []byte(`"`)) {
				cell = bytes.ReplaceAll(unquote(quoted), []byte(`""`), []byte(`"`))
			}
			sample.cells = append(sample.cells, string(cell))
		}
		if sample.filled() > 0 {
			rows = append(rows, sample)
		}
	}
	return rows
}

// findShape picks the delimiter under which a header fits the most rows.
func (r *reader) findShape() (best shape, found bool) {
	delimiters, bestScore := "\t;,| ", -1
	if r.Format == "tsv" {
		delimiters = "\t"
	}
	for _, delimiter := range []byte(delimiters) {
		rows := r.sampleRows(delimiter)
		at, named := r.findHeader(rows)
		if at < 0 || !named && (delimiter == ' ' || rows[at].hidesNumber()) {
			continue
		}
		score, width := 0, len(rows[at].cells)
		for _, row := range rows[at:] {
			if width > 1 && len(row.cells) == width {
				score++
			}
		}
		if delimiter == ' ' {
			score = min(score, 1)
		}
		if named {
			score += 2 * sampleSize
		}
		if score > bestScore {
			best, bestScore = shape{delimiter, rows[at], rows[at+1:]}, score
		}
	}
	return best, bestScore >= 0
}

// findHeader returns the first row that names all the fields or, failing that, the fullest row above the numbers.
func (r *reader) findHeader(rows []row) (at int, named bool) {
	at = slices.IndexFunc(rows, func(row row) bool {
		return len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, func(field string) bool { return !row.names(field) })
	})
	// Rows above the header are a title, unless one is as full as it and has a number, as a record would.
	if at >= 0 && !slices.ContainsFunc(rows[:at], func(row row) bool { return row.hasNumber() && row.filled() >= rows[at].filled() }) {
		return at, true
	}
	at = -1
	for i := 0; i < len(rows) && !rows[i].hasNumber(); i++ {
		if at < 0 || rows[i].fullness() > rows[at].fullness() || rows[i].fullness() == rows[at].fullness() && len(rows[i].cells) > len(rows[at].cells) {
			at = i
		}
	}
	return at, false
}

// numericFields returns the columns that have a number in the first row, or in half of all.
func (s shape) numericFields() (names []string) {
	for i, name := range s.header.cells {
		count := 0
		for k, row := range s.rows {
			if i < len(row.cells) && isNumeric([]byte(row.cells[i])) {
				if count++; k == 0 || 2*count >= len(s.rows) {
					names = append(names, name)
					break
				}
			}
		}
	}
	return names
}

var (
	digitRun   = regexp.MustCompile(`\pN+`)
	fileEnding = regexp.MustCompile(`\.[A-Za-z]\w{1,4}$`)
	noSuchSize = regexp.MustCompile(`(?i)^\s*([-+]?(nan|inf|infinity|\.?\d.*)|n/?a|null|none|#.*|\W*)\s*$`)
)

// likeIDs reports whether two texts differ only in their numbers, or are files of one kind.
func likeIDs(a, b string) bool {
	ending := fileEnding.FindString(a)
	return ending != "" && strings.HasSuffix(b, ending) ||
		digitRun.MatchString(a) && digitRun.ReplaceAllString(a, "0") == digitRun.ReplaceAllString(b, "0")
}

// headerIsRecord reports whether what passes for the header may be a first record with a bad size, as "utt0 n/a" above "utt1 3.5" is.
func (s shape) headerIsRecord(field string) bool {
	for i, cell := range s.header.cells {
		if len(s.rows) > 0 && i < len(s.rows[0].cells) && likeIDs(cell, s.rows[0].cells[i]) {
			return true
		}
	}
	return noSuchSize.MatchString(field)
}
