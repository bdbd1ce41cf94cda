package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/wording"
)

// planDocument is a plan as JSON.
type planDocument struct {
	Steps   int64           `json:"steps"`
	Samples *int64          `json:"samples"`
	Tokens  *int64          `json:"tokens"`
	Epochs  *float64        `json:"epochs"`
	Events  []eventDocument `json:"events"`
	Sources []sourceUse     `json:"sources"`
}

type eventDocument struct {
	Step    int64  `json:"step"`
	Samples *int64 `json:"samples"`
	Tokens  *int64 `json:"tokens"`
	What    string `json:"what"`
}

func (p runPlan) document() planDocument {
	document := planDocument{
		Steps: p.end.step, Samples: p.end.samples, Tokens: p.end.tokens, Epochs: p.end.epochs,
		Sources: append([]sourceUse{}, p.sources...), // No sources are an empty array, and not null.
	}
	for _, row := range p.rows {
		for _, event := range row.events {
			document.Events = append(document.Events,
				eventDocument{Step: row.step, Samples: row.samples, Tokens: row.tokens, What: event.String()})
		}
	}
	return document
}

// page returns the plan as text for people, with a blank line between its sections.
func (p runPlan) page() string {
	sections := []string{p.totals(), p.timeline()}
	if len(p.sources) > 0 {
		sections = append(sections, sourcesTable(p.sources))
	}
	return strings.Join(sections, "\n")
}

// totals returns a line for each count that is known, with a short form beside a long number.
func (p runPlan) totals() string {
	names := column{alignLeft: true}
	var exact column
	short := column{alignLeft: true}
	add := func(name, count, shortened string) {
		if count != "" {
			names.cells = append(names.cells, name)
			exact.cells = append(exact.cells, count)
			short.cells = append(short.cells, shortened)
		}
	}
	add("steps", grouped(&p.end.step), shortCount(&p.end.step))
	add("samples", grouped(p.end.samples), shortCount(p.end.samples))
	add("tokens", grouped(p.end.tokens), shortCount(p.end.tokens))
	add("epochs", groupedEpochs(p.end.epochs), "")
	return layOut(names, exact, short)
}

// timeline returns the table of events. A column of which nothing is known is left out.
func (p runPlan) timeline() string {
	var columns []column
	add := func(title string, cell func(planRow) string) {
		c := column{cells: []string{title}}
		for _, row := range p.rows {
			c.cells = append(c.cells, wording.Printable(cell(row)))
		}
		if slices.Max(c.cells[1:]) != "" {
			columns = append(columns, c)
		}
	}
	add("step", func(row planRow) string { return grouped(&row.step) })
	add("epochs", func(row planRow) string { return groupedEpochs(row.epochs) })
	add("samples", func(row planRow) string { return grouped(row.samples) })
	add("tokens", func(row planRow) string { return grouped(row.tokens) })
	batchTitle := "batch size"
	if p.isSampled {
		batchTitle = "samples in step"
	}
	add(batchTitle, func(row planRow) string { return grouped(row.batchSize) })
	add("seq length", func(row planRow) string { return grouped(row.seqLength) })
	for i, name := range p.schedules {
		add(wording.Printable(name), func(row planRow) string {
			if row.values == nil {
				return ""
			}
			return shortValue(row.values[i])
		})
	}
	add("what happens", planRow.whatHappens)
	columns[len(columns)-1].alignLeft = true
	return layOut(columns...)
}

// whatHappens joins a row's events, and names a block only once.
func (r planRow) whatHappens() string {
	var phrases []string
	for i, event := range r.events {
		if i > 0 && event.block != "" && event.block == r.events[i-1].block {
			phrases[len(phrases)-1] += " and " + event.What
		} else {
			phrases = append(phrases, event.String())
		}
	}
	return strings.Join(phrases, "; ")
}

// column is one column of a table for people. Numbers align on the right, and words on the left.
type column struct {
	cells     []string
	alignLeft bool
}

// layOut sets columns of one height side by side.
func layOut(columns ...column) string {
	lines := make([]string, len(columns[0].cells))
	for _, c := range columns {
		width := 0
		for _, cell := range c.cells {
			width = max(width, utf8.RuneCountInString(cell))
		}
		format := "%*s  "
		if c.alignLeft {
			format = "%-*s  "
		}
		for i, cell := range c.cells {
			lines[i] += fmt.Sprintf(format, width, cell)
		}
	}
	var table strings.Builder
	for _, line := range lines {
		table.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return table.String()
}

// grouped writes a count with thousands separators. An unknown count is empty.
func grouped(count *int64) string {
	if count == nil {
		return ""
	}
	return wording.Thousands(*count)
}

// groupedEpochs is [grouped] for epochs, which are rounded to three decimals.
func groupedEpochs(epochs *float64) string {
	if epochs == nil {
		return ""
	}
	return groupedFloat(*epochs, 3)
}

// groupedFloat writes a number with thousands separators. Its whole part must fit an int64, and not be -0.
func groupedFloat(number float64, leastDecimals int) string {
	whole, decimals, _ := strings.Cut(wording.Rounded(number, 'f', leastDecimals), ".")
	count, _ := strconv.ParseInt(whole, 10, 64)
	return strings.TrimSuffix(wording.Thousands(count)+"."+strings.TrimRight(decimals, "0"), ".")
}

// shortCount writes a count of a million or more as papers do, such as "(14.8T)". A smaller or unknown count is empty.
func shortCount(count *int64) string {
	if count == nil || *count < 1e6 {
		return ""
	}
	rounded := roundToDigits(float64(*count), 4)
	size, suffix := 1e6, "M"
	switch {
	case rounded >= 1e12:
		size, suffix = 1e12, "T"
	case rounded >= 1e9:
		size, suffix = 1e9, "B"
	}
	return "(" + strconv.FormatFloat(roundToDigits(rounded/size, 4), 'f', -1, 64) + suffix + ")"
}

// shortValue writes a schedule's value with four digits, and a small one as people write learning rates: 3e-4.
func shortValue(value float64) string {
	const smallestPlain = 1e-3
	rounded := roundToDigits(value, 4)
	switch size := math.Abs(rounded); {
	case size != 0 && size < smallestPlain:
		return strings.Replace(strconv.FormatFloat(rounded, 'e', -1, 64), "e-0", "e-", 1)
	case size >= 1e4 && size < 1e15: // Such a value is likely a count, whose every digit matters.
		return groupedFloat(value, 0)
	}
	return wording.Rounded(value, 'g', 4)
}

// withoutNoise drops the last digits of a number that we computed, so that 100 × 0.07 is 7, and not 7.000000000000001.
func withoutNoise(number float64) float64 { return roundToDigits(number, 14) }

// roundToDigits rounds a value to so many significant digits.
func roundToDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return rounded
}
