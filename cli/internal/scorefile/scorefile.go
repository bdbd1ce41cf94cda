// Package scorefile reads the file that --scores names: a run's evaluations, as a table of steps and scores.
// The table may be written by hand, or be the CSV export of TensorBoard, W&B or Lightning.
package scorefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/schedules"
)

// Read returns the scores, sorted by step. The field names the column of the scores, and may be ""
// where there is no choice. Read calls note with whatever it had to assume.
func Read(r io.Reader, field string, note func(line int, text string)) ([]schedules.Score, error) {
	text, err := records.ReadText(r)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return nil, err
	}
	isNumbered := numberedHeader.Match(text)
	match := numbersFirst.FindSubmatch(text)
	if match == nil || (isNumbered && field != "") {
		return readTable(text, field, note)
	}
	if field != "" {
		return nil, &records.Error{Line: 1, Cause: "the file has no header, so leave --score-field out"}
	}
	if isNumbered {
		note(1, "took the line for a score of 1 at step 0, though it may be the header that pandas writes; if it is, give --score-field 1")
	}
	// The header that is added here must not show in the numbers of the lines.
	header := slices.Concat([]byte("step"), bytes.Join(match[1:], nil), []byte("score\n"))
	scores, err := readTable(append(header, text...), "", func(line int, text string) { note(line-1, text) })
	if fault, ok := errors.AsType[*records.Error](err); ok {
		fault.Line--
	}
	return scores, err
}

var (
	// numbersFirst matches a file with no header, and captures its delimiter.
	// A comma may be part of a number, so it is the delimiter only if the line has no other.
	numbersFirst   = regexp.MustCompile(`^\s*["']?[0-9](?:[0-9.,eE+_"' ]*([;\t])|[0-9.eE+_"' ]*(,))`)
	numberedHeader = regexp.MustCompile(`^0[,;\t]1\r?\n`)
)

// readTable reads a table that has a header.
func readTable(text []byte, field string, note func(int, string)) ([]schedules.Score, error) {
	header, err := records.FindHeader(text, []string{"step", "score"}, []string{"step"}, []string{field})
	if err != nil {
		return nil, err
	}
	table := columns{Header: header, wanted: field, note: note}
	stepName, err := table.step()
	if err != nil {
		return nil, err
	}
	scoreName, err := table.score(stepName)
	if err != nil {
		return nil, err
	}
	// A logger writes a row whenever any metric has a value, and writes steps again when a run is resumed.
	isLog := len(table.named()) > 2 && plain(scoreName) != "score"
	options := records.Options{
		Format: "csv", Fields: []string{stepName, scoreName},
		Series: true, SkipGaps: len(table.named()) > 2,
		Note: func(line int, _, text string) { note(line, text) },
	}
	byStep := map[int64]float64{}
	notedRepeat := false
	err = records.Read(bytes.NewReader(text), options, func(line int, values []float64) error {
		step, whole := tree.WholeNumber(values[0])
		earlier, isRepeat := byStep[step]
		switch {
		case !whole || step < 0:
			cause := fmt.Sprintf("%v is not a whole number of at least 0", values[0])
			return &records.Error{Line: line, Field: stepName, Cause: cause}
		case isRepeat && !isLog:
			return &records.Error{Line: line, Field: stepName, Cause: fmt.Sprintf("step %d already has a score", step)}
		case math.IsNaN(values[1]):
			return &records.Error{Line: line, Field: scoreName, Cause: "the score is NaN"}
		case isRepeat && earlier != values[1] && !notedRepeat:
			notedRepeat = true
			note(line, fmt.Sprintf("step %d already has a score; took the last score of each step, as for a resumed run", step))
		}
		byStep[step] = values[1]
		return nil
	})
	if err != nil {
		return nil, err
	}
	var scores []schedules.Score
	for _, step := range slices.Sorted(maps.Keys(byStep)) {
		scores = append(scores, schedules.Score{Step: step, Value: byStep[step]})
	}
	return scores, nil
}
