// Package scorefile reads the file that --scores names: a run's evaluations, as a CSV of step,score.
package scorefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/schedules"
)

// Both patterns match the start of a file, and capture its delimiter.
var (
	numbersFirst = regexp.MustCompile(`^\s*"?[0-9][^,;\t\n]*([,;\t])`)
	twoNames     = regexp.MustCompile(`^\s*[^,;\t\n]+([,;\t])[^,;\t\r\n]+`)
)

// Read returns the scores, sorted by step. The header may be missing, or have two other names.
func Read(r io.Reader) ([]schedules.Score, error) {
	r, err := textfile.NewReader(r)
	if err != nil {
		return nil, &records.Error{Line: 1, Cause: err.Error()}
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, &records.Error{Line: 1, Cause: err.Error()}
	}
	text, addedLines := withHeader(text)
	var scores []schedules.Score
	seen := map[int64]bool{}
	options := records.Options{Format: "csv", Fields: []string{"step", "score"}}
	err = records.Read(bytes.NewReader(text), options, func(line int, values []float64) error {
		step, whole := tree.WholeNumber(values[0])
		switch {
		case !whole || step < 0:
			cause := fmt.Sprintf("%v is not a whole number of at least 0", values[0])
			return &records.Error{Line: line, Field: "step", Cause: cause}
		case seen[step]:
			return &records.Error{Line: line, Field: "step", Cause: fmt.Sprintf("step %d already has a score", step)}
		case math.IsNaN(values[1]):
			return &records.Error{Line: line, Field: "score", Cause: "the score is NaN"}
		}
		seen[step] = true
		scores = append(scores, schedules.Score{Step: step, Value: values[1]})
		return nil
	})
	if fault, ok := errors.AsType[*records.Error](err); ok {
		fault.Line -= addedLines
	}
	slices.SortFunc(scores, func(a, b schedules.Score) int { return cmp.Compare(a.Step, b.Step) })
	return scores, err
}

// withHeader returns the text under a header that names the columns step and score.
func withHeader(text []byte) (_ []byte, addedLines int) {
	header := func(delimiter []byte) []byte { return slices.Concat([]byte("step"), delimiter, []byte("score")) }
	if match := numbersFirst.FindSubmatch(text); match != nil {
		return slices.Concat(header(match[1]), []byte("\n"), text), 1
	}
	start := bytes.ToLower(text[:min(len(text), 4096)])
	match := twoNames.FindSubmatch(text)
	if match == nil || bytes.Contains(start, []byte("score")) {
		return text, 0
	}
	delimiter := match[1]
	afterNames := text[len(match[0]):]
	if bytes.HasPrefix(afterNames, delimiter) {
		return text, 0 // Among three or more columns, only their names can tell which is which.
	}
	return slices.Concat(header(delimiter), afterNames), 0
}
