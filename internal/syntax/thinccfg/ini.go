// Package thinccfg converts the .cfg files of Thinc and spaCy to TOML.
//
// confection 0.1.5 puts references into the text of a value, and only then reads it
// as JSON. So each value is first worked out in that way, and a spelling that keeps
// its references is used only if it gives the same.
package thinccfg

import (
	"strings"
	"unicode"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// section is a [header] with its options, as Python's configparser reads them.
type section struct {
	name    string
	span    tree.Span
	above   []string // comments and blank lines
	trailer string   // what follows the bracket
	options []*option
	byKey   map[string]*option
}

type option struct {
	section *section
	key     string
	span    tree.Span
	above   []string
	lines   []string
	raw     string // its lines joined, and unquoted if they are one JSON string

	// What confection makes of it, once that is worked out.
	state    int
	expanded string
	depth    int // of its references
	value    *tree.Node
}

type document struct {
	source   *tree.Source
	problems *diag.List
	sections []*section
	byName   map[string]*section
	below    []string // comments after the last option
	textMade int
	nesting  int // of the references being followed
}

func (d *document) fail(span tree.Span, format string, args ...any) *diag.Problem {
	return d.problems.Add(diag.In(d.source, span, diag.Unconvertible, format, args...))
}

// read splits the text into sections. A line that is indented more than its option continues it.
func (d *document) read() {
	var current *section
	var open *option
	offset, openIndent := 0, 0
	for _, line := range strings.Split(strings.ReplaceAll(strings.ReplaceAll(d.source.Text, "\r\n", " \n"), "\r", "\n"), "\n") {
		text := strings.TrimSpace(line)
		margin := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]
		span := tree.SpanOf(offset+len(margin), offset+len(margin)+len(text))
		offset += len(line) + 1
		switch indent := len([]rune(margin)); {
		case text == "":
			d.below = append(d.below, "")
			if open != nil {
				open.lines = append(open.lines, "")
			}
		case text[0] == '#' || text[0] == ';':
			d.below = append(d.below, "#"+text[1:])
		case open != nil && indent > openIndent:
			open.lines = append(open.lines, text)
			open.above = append(open.above, withoutBlanks(d.takeComments())...)
		case text[0] == '[' && strings.LastIndex(text, "]") > 1:
			current, open = d.addSection(text, span), nil
		default:
			open, openIndent = d.addOption(current, text, span), indent
		}
	}
}

func (d *document) takeComments() (lines []string) {
	lines, d.below = d.below, nil
	return lines
}

func withoutBlanks(lines []string) (comments []string) {
	for _, line := range lines {
		if line != "" {
			comments = append(comments, line)
		}
	}
	return comments
}

func (d *document) addSection(text string, span tree.Span) *section {
	end := strings.LastIndex(text, "]")
	s := &section{name: text[1:end], span: span, above: d.takeComments(), trailer: strings.TrimSpace(text[end+1:]), byKey: map[string]*option{}}
	switch {
	case s.name == "DEFAULT":
	case d.byName[s.name] != nil:
		d.fail(span, "the section [%s] is there twice", wording.Shorten(s.name))
	default:
		d.byName[s.name], d.sections = s, append(d.sections, s)
	}
	return s
}

func (d *document) addOption(s *section, text string, span tree.Span) *option {
	o := &option{section: s, span: span, above: d.takeComments()}
	delimiter := strings.IndexAny(text, "=:")
	if delimiter <= 0 {
		d.fail(span, "this line is no [section], key = value or comment").WithHint("a line that continues a value must be indented")
		return o
	}
	o.key, o.lines = strings.TrimSpace(text[:delimiter]), []string{strings.TrimSpace(text[delimiter+1:])}
	switch {
	case s == nil || s.name == "DEFAULT":
		d.fail(span, "%s is in no section, which Thinc refuses", wording.Brief(o.key))
	case s.byKey[o.key] != nil:
		d.fail(span, "%s is there twice in [%s]", wording.Brief(o.key), wording.Shorten(s.name))
	case o.key == tree.ExtendsKey:
		d.fail(span, `"@extends" would mean something else in TOML`)
	default:
		s.byKey[o.key], s.options = o, append(s.options, o)
	}
	return o
}

// checkNesting refuses what confection does, and what one TOML table cannot be.
func (d *document) checkNesting() {
	for _, s := range d.sections {
		parts := strings.Split(s.name, ".")
		if len(parts) > tree.MaxDepth || len(s.name) > tree.MaxPathSize {
			d.fail(s.span, "the section's name is past the limit of 64 levels or 1 KiB")
			continue
		}
		for i := 1; i < len(parts); i++ {
			name := strings.Join(parts[:i], ".")
			parent := d.byName[name]
			if parent == nil && parts[i-1] != "*" {
				d.fail(s.span, "[%s] is inside [%s], which is not defined", s.name, name)
				break
			}
			if parent != nil && parent.byKey[parts[i]] != nil {
				d.fail(s.span, "%s.%s is both a value and a section", name, parts[i])
				break
			}
		}
	}
}
