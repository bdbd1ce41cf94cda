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
	const bold, red, yellow, blue = "1", "1;31", "1;33", "1;34"
	paint := func(color, text string) string {
		if !options.Color {
			return text
		}
		return "\x1b[" + color + "m" + text + "\x1b[0m"
	}
	out := bufio.NewWriter(w)
	for i, d := range ds {
		if i > 0 {
			fmt.Fprintln(out)
		}
		color := red
		if d.Severity == SeverityWarning {
			color = yellow
		}
		fmt.Fprintf(out, "%s: %s: %s\n", paint(bold, wording.Printable(d.place())),
			paint(color, wording.Printable(fmt.Sprintf("%s[%s]", d.Severity, d.Code))), paint(bold, wording.Printable(d.Message)))
		number := strconv.Itoa(d.Line)
		margin := strings.Repeat(" ", len(number))
		if before, place, after := d.excerpt(); before+place+after != "" {
			fmt.Fprintf(out, " %s %s%s%s\n", paint(blue, number+" |"), before, place, after)
			fmt.Fprintf(out, " %s %s%s\n", paint(blue, margin+" |"),
				strings.Repeat(" ", columns(before)), paint(color, strings.Repeat("^", max(1, columns(place)))))
		}
		if d.Hint != "" {
			fmt.Fprintf(out, " %s %s\n", paint(blue, margin+" = hint:"), wording.Printable(d.Hint))
		}
	}
	return out.Flush()
}

// excerpt returns the source line around the place, fit for a terminal. Of a long line it returns a window.
func (d Diagnostic) excerpt() (before, place, after string) {
	if d.source == nil || d.span.End == 0 {
		return "", "", ""
	}
	number, _ := d.source.Position(d.span.Start)
	line, text := d.source.Line(number), d.source.Text
	start := min(d.span.Start, line.End)
	const reach = 80
	if before = text[line.Start:start]; len(before) > reach {
		before = before[len(before)-reach:]
		for before != "" && !utf8.RuneStart(before[0]) {
			before = before[1:]
		}
		before = "…" + before
	}
	end := min(d.span.End, line.End)
	clean := func(text string) string { return wording.Printable(strings.ReplaceAll(text, "\t", "    ")) }
	return clean(before), clean(wording.Shorten(text[start:end])), clean(wording.Shorten(text[end:line.End]))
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
