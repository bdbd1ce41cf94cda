package config

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/regimen/regimen/internal/wording"
)

// RenderOptions adjusts [Diagnostics.Render].
type RenderOptions struct {
	// Color adds a terminal's colour codes.
	Color bool
}

// Render writes each diagnostic as a compiler would, with its source line and the place underlined.
func (ds Diagnostics) Render(w io.Writer, options RenderOptions) error {
	r := renderer{out: bufio.NewWriter(w), color: options.Color}
	for i, d := range ds {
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

func (r renderer) render(d Diagnostic) {
	style := red
	if d.Severity == SeverityWarning {
		style = yellow
	}
	label := fmt.Sprintf("%s[%s]", d.Severity, d.Code)
	fmt.Fprintf(r.out, "%s: %s: %s\n", r.paint(bold, d.place()), r.paint(style, label), r.paint(bold, d.Message))

	number := strconv.Itoa(d.Line)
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
func (d Diagnostic) excerpt() (before, place, after string) {
	if d.source == nil || d.span.End == 0 {
		return "", "", ""
	}
	number, _ := d.source.Position(d.span.Start)
	line := d.source.Line(number)
	start := min(d.span.Start, line.End)
	end := min(d.span.End, line.End)

	text := d.source.Text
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
