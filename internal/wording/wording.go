// Package wording makes users' text safe and short enough for a message.
//
// A config, a manifest or a file name can hold anything: a megabyte on one line, invisible
// characters, or codes that steer a terminal. Whatever part of it goes into a message passes
// through [Quote], [Printable] or [Brief] first. The subpackage suggest adds "did you mean".
package wording

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote returns text as a TOML string in which nothing is invisible or steers a terminal.
func Quote(text string) string {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for _, r := range text {
		if r == '"' || r == '\\' {
			quoted.WriteByte('\\')
		}
		writePrintable(&quoted, r)
	}
	quoted.WriteByte('"')
	return quoted.String()
}

// Printable replaces what is invisible in text, or would steer a terminal, with its escape.
func Printable(text string) string {
	var printable strings.Builder
	for _, r := range text {
		writePrintable(&printable, r)
	}
	return printable.String()
}

func writePrintable(out *strings.Builder, r rune) {
	switch {
	case r == '\n':
		out.WriteString(`\n`)
	case r == '\r':
		out.WriteString(`\r`)
	case r == '\t':
		out.WriteString(`\t`)
	case unicode.IsPrint(r):
		out.WriteRune(r)
	case r <= 0xFFFF:
		fmt.Fprintf(out, `\u%04X`, r)
	default:
		fmt.Fprintf(out, `\U%08X`, r)
	}
}

// Shorten cuts text that is too long for a message.
func Shorten(text string) string {
	const mostBytes = 120
	if len(text) <= mostBytes {
		return text
	}
	end := mostBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// Brief shortens text and quotes it.
func Brief(text string) string { return Quote(Shorten(text)) }

// List joins names as a sentence does, "a, b and c", and cuts a long list short.
func List(names []string, conjunction string) string {
	const mostNames = 20
	if len(names) <= 1 {
		return strings.Join(names, "")
	}
	if len(names) > mostNames {
		return fmt.Sprintf("%s %s %d more", strings.Join(names[:mostNames], ", "), conjunction, len(names)-mostNames)
	}
	last := len(names) - 1
	return fmt.Sprintf("%s %s %s", strings.Join(names[:last], ", "), conjunction, names[last])
}

// Count returns a number with its noun, as in "1 file" and "2 files". The number may be text, as it is in a struct tag.
func Count[N int | string](number N, noun string) string {
	digits := fmt.Sprint(number)
	if digits != "1" {
		noun += "s"
	}
	return digits + " " + noun
}

// Thousands returns a number with a comma between each three digits, as in "1,200,000".
func Thousands(number int64) string {
	digits := strconv.FormatInt(number, 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Rounded is [strconv.FormatFloat], with as many more digits as keep a number that is not whole from looking whole.
func Rounded(number float64, format byte, precision int) string {
	for ; ; precision++ {
		text := strconv.FormatFloat(number, format, precision, 64)
		shown, _ := strconv.ParseFloat(text, 64) // Any float that was printed parses.
		if number == math.Trunc(number) || shown != math.Trunc(shown) {
			return text
		}
	}
}

// Samples counts some samples and shows the first of their indices, as in "2 samples (indices 4 and 7)".
func Samples(indices []int) string {
	const mostShown = 5
	var shown []string
	for _, index := range indices[:min(len(indices), mostShown)] {
		shown = append(shown, strconv.Itoa(index))
	}
	if len(shown) == 1 {
		return fmt.Sprintf("1 sample (index %s)", shown[0])
	}
	if len(indices) > mostShown {
		shown = append(shown, "more")
	}
	return fmt.Sprintf("%d samples (indices %s)", len(indices), List(shown, "and"))
}
