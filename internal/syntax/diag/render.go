package diag

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/regimen/regimen/internal/wording"
)

// This file shows diagnostics that have been through a [Report].

// String returns the diagnostic on one line.
func (p *Diagnostic) String() string {
	text := fmt.Sprintf("%s: %s: %s [%s]", p.location(), p.Severity(), p.Text(), p.Code)
	if p.Hint != "" {
		text += "; " + p.Hint
	}
	return wording.Printable(text)
}

func (p *Diagnostic) location() string {
	if p.InOverride() {
		return p.At.File
	}
	return fmt.Sprintf("%s:%d:%d", p.At.File, p.At.Line, p.At.Column)
}

// MarshalJSON writes the members that lint --format json promises.
func (p *Diagnostic) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		File     string `json:"file"`
		Line     int    `json:"line"`
		Column   int    `json:"column"`
		Severity string `json:"severity"`
		Code     string `json:"code"`
		Path     string `json:"path"`
		Message  string `json:"message"`
		Hint     string `json:"hint"`
	}{p.At.File, p.At.Line, p.At.Column, p.Severity(), p.Code, p.Path, p.Text(), p.Hint})
	return text.Bytes(), err
}

// Error returns one line for each diagnostic.
func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the errors of constructors and of the file system that are behind the diagnostics.
func (l List) Unwrap() (causes []error) {
	for _, p := range l {
		if p.Err != nil {
			causes = append(causes, p.Err)
		}
	}
	return causes
}

// Render writes each diagnostic as a compiler would, with its source line and the place underlined.
func (l List) Render(w io.Writer, inColor bool) error {
	r := renderer{out: bufio.NewWriter(w), color: inColor}
	for i, d := range l {
		if i > 0 {
			fmt.Fprintln(r.out)
		}
		r.render(d)
	}
	return r.out.Flush()
}

type renderer struct {
	out   *bufio.Writer
	color bool
}

// The styles are a terminal's codes.
const (
	bold   = "1"
	red    = "1;31"
	yellow = "1;33"
	blue   = "1;34"
)

// paint returns text in a style, with nothing in it that could steer the terminal.
func (r renderer) paint(style, text string) string {
	text = wording.Printable(text)
	if !r.color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (r renderer) render(d *Diagnostic) {
	style := red
	if d.Warning {
		style = yellow
	}
	label := fmt.Sprintf("%s[%s]", d.Severity(), d.Code)
	fmt.Fprintf(r.out, "%s: %s: %s\n", r.paint(bold, d.location()), r.paint(style, label), r.paint(bold, d.Text()))

	number := strconv.Itoa(d.At.Line)
	margin := strings.Repeat(" ", len(number))
	before, place, after := d.excerpt()
	if line := before + place + after; line != "" {
		indent := strings.Repeat(" ", columns(before))
		underline := strings.Repeat("^", max(1, columns(place)))
		fmt.Fprintf(r.out, " %s %s\n", r.paint(blue, number+" |"), line)
		fmt.Fprintf(r.out, " %s %s%s\n", r.paint(blue, margin+" |"), indent, r.paint(style, underline))
	}
	if d.Hint != "" {
		fmt.Fprintf(r.out, " %s %s\n", r.paint(blue, margin+" = hint:"), wording.Printable(d.Hint))
	}
}

// excerpt returns the source line around the place, fit for a terminal. Of a long line it returns a window.
func (p *Diagnostic) excerpt() (before, place, after string) {
	if p.Source == nil || p.Span.End == 0 {
		return "", "", ""
	}
	number, _ := p.Source.Position(p.Span.Start)
	line := p.Source.Line(number)
	start := min(p.Span.Start, line.End)
	end := max(start, min(p.Span.End, line.End))

	text := p.Source.Text
	clean := func(part string) string { return wording.Printable(strings.ReplaceAll(part, "\t", "    ")) }
	before = clean(shortenStart(text[line.Start:start]))
	place = clean(wording.Shorten(text[start:end]))
	after = clean(wording.Shorten(text[end:line.End]))
	return before, place, after
}

// shortenStart cuts off the start of a long text.
func shortenStart(text string) string {
	const mostBytes = 80
	if len(text) <= mostBytes {
		return text
	}
	text = text[len(text)-mostBytes:]
	for text != "" && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return "…" + text
}

// columns returns the width of text on a terminal.
func columns(text string) (count int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			count += 2
		case !unicode.Is(unicode.Mn, r):
			count++
		}
	}
	return count
}
