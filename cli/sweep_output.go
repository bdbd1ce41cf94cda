package cli

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// shortFingerprint is how many characters of a fingerprint the table shows.
const shortFingerprint = 12

// printTrials prints trials in a format, which is "table", "csv" or "json".
func printTrials(out io.Writer, format string, trials []listedTrial) error {
	if format == "json" {
		return printJSON(out, trialsAsJSON(trials))
	}
	paths := sweptPaths(trials)
	header := []string{"trial"}
	for _, path := range paths {
		if format == "csv" && startsFormula(path) {
			path = wording.Quote(path)
		}
		header = append(header, wording.Printable(path))
	}
	header = append(header, "fingerprint")

	return printRows(out, format, header, func(yield func([]string, error) bool) {
		for _, trial := range trials {
			if !yield(trial.row(paths, format), nil) {
				return
			}
		}
	})
}

func (t listedTrial) row(paths []string, format string) []string {
	row := []string{strconv.FormatInt(t.number, 10)}
	if format == "csv" {
		for _, path := range paths {
			row = append(row, csvCell(t.valueAt(path)))
		}
		return append(row, t.fingerprint)
	}
	for _, path := range paths {
		row = append(row, wording.Printable(t.valueAt(path).TOML))
	}
	return append(row, t.fingerprint[:shortFingerprint])
}

// valueAt returns what the trial sets at a key path, which is the zero TrialValue if it leaves the key alone.
func (t listedTrial) valueAt(path string) engine.TrialValue {
	for _, value := range t.values {
		if value.Path == path {
			return value
		}
	}
	return engine.TrialValue{}
}

// sweptPaths returns the key paths that any of the trials sets, sorted.
func sweptPaths(trials []listedTrial) []string {
	paths := map[string]bool{}
	for _, trial := range trials {
		for _, value := range trial.values {
			paths[value.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// csvCell returns a value as TOML, but a string without its quotes where it cannot be taken for anything else.
func csvCell(value engine.TrialValue) string {
	var text string
	isString := strings.HasPrefix(value.TOML, `"`) && json.Unmarshal(value.JSON, &text) == nil
	if isString && isPlainText(text) {
		return text
	}
	return wording.Printable(value.TOML)
}

func isPlainText(text string) bool {
	if text == "" || text != strings.TrimSpace(wording.Printable(text)) {
		return false
	}
	_, isNumber := tree.ParseNumber(text)
	looksLikeTOML := isNumber || text == "true" || text == "false" || strings.ContainsAny(text[:1], `"[{`)
	return !looksLikeTOML && !startsFormula(text)
}

// startsFormula reports whether a spreadsheet would evaluate a cell that has this text.
func startsFormula(text string) bool { return strings.IndexAny(text, "=+-@") == 0 }

type trialJSON struct {
	Trial       int64                      `json:"trial"`
	Values      map[string]json.RawMessage `json:"values"`
	Fingerprint string                     `json:"fingerprint"`
}

func trialsAsJSON(trials []listedTrial) []trialJSON {
	converted := make([]trialJSON, len(trials))
	for i, trial := range trials {
		values := map[string]json.RawMessage{}
		for _, value := range trial.values {
			values[value.Path] = value.JSON
		}
		converted[i] = trialJSON{Trial: trial.number, Values: values, Fingerprint: trial.fingerprint}
	}
	return converted
}
