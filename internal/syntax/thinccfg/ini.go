package thinccfg

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// option is one "key = value" of a section. Its value may go on over several lines.
type option struct {
	section *section
	key     string
	span    tree.Span
	above   []string // comments and blank lines
	lines   []string
	raw     string // its lines joined, and unquoted if they are one JSON string

	// The rest is set by [document.evaluate].
	state    progress
	expanded string     // raw, with its references pasted in
	depth    int        // the length of its longest chain of references
	value    *tree.Node // nil if the option cannot be converted
}

// document is a .cfg file that is being converted.
type document struct {
	source   *tree.Source
	problems diag.List
	sections []*section
	byName   map[string]*section
	below    []string // the comments and blank lines since the last option or header
	textMade int      // the bytes that references have pasted in so far
	nesting  int      // the number of references that are being followed
}

func (d *document) fail(span tree.Span, format string, args ...any) *diag.Diagnostic {
	return d.problems.Add(diag.In(d.source, span, diag.Unconvertible, format, args...))
}

// read splits the text into sections. A line that is indented more than its option continues it.
func (d *document) read() {
	var current *section
	var open *option // the option that an indented line would continue
	openIndent := 0
	for span, margin := range d.lines() {
		text := d.source.Slice(span)
		indent := utf8.RuneCountInString(margin)
		switch {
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
			current = d.addSection(text, span)
			open = nil
		default:
			open = d.addOption(current, text, span)
			openIndent = indent
		}
	}
}

// lines yields the span of each line without the space around it, and the space before it.
func (d *document) lines() iter.Seq2[tree.Span, string] {
	// The "\r" of a "\r\n" becomes a space, so that each line is followed by one byte and offsets can be counted.
	text := strings.NewReplacer("\r\n", " \n", "\r", "\n").Replace(d.source.Text)
	return func(yield func(tree.Span, string) bool) {
		offset := 0
		for line := range strings.SplitSeq(text, "\n") {
			margin := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]
			start := offset + len(margin)
			if !yield(tree.SpanOf(start, start+len(strings.TrimSpace(line))), margin) {
				return
			}
			offset += len(line) + len("\n")
		}
	}
}

// takeComments returns the comments and blank lines that nothing has claimed yet.
func (d *document) takeComments() []string {
	lines := d.below
	d.below = nil
	return lines
}

func withoutBlanks(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (d *document) addSection(text string, span tree.Span) *section {
	end := strings.LastIndex(text, "]")
	s := &section{
		name:    text[1:end],
		span:    span,
		above:   d.takeComments(),
		trailer: strings.TrimSpace(text[end+1:]),
		byKey:   map[string]*option{},
	}
	switch {
	case s.name == "DEFAULT":
		// This is configparser's name for the top level. It is no section, and addOption refuses its options.
	case d.byName[s.name] != nil:
		d.fail(span, "the section [%s] is there twice", wording.Shorten(s.name))
	default:
		d.byName[s.name] = s
		d.sections = append(d.sections, s)
	}
	return s
}

func (d *document) addOption(s *section, text string, span tree.Span) *option {
	o := &option{section: s, span: span, above: d.takeComments()}
	delimiter := strings.IndexAny(text, "=:")
	if delimiter <= 0 {
		d.fail(span, "this line is no [section], key = value or comment").
			WithHint("a line that continues a value must be indented")
		return o
	}
	o.key = strings.TrimSpace(text[:delimiter])
	o.lines = []string{strings.TrimSpace(text[delimiter+1:])}
	switch {
	case s == nil || s.name == "DEFAULT":
		d.fail(span, "%s is in no section, which Thinc refuses", wording.Brief(o.key))
	case s.byKey[o.key] != nil:
		d.fail(span, "%s is there twice in [%s]", wording.Brief(o.key), wording.Shorten(s.name))
	case o.key == tree.ExtendsKey:
		d.fail(span, `"@extends" would mean something else in TOML`)
	default:
		s.byKey[o.key] = o
		s.options = append(s.options, o)
	}
	return o
}

// checkNesting refuses a section whose parent is not defined, as confection does unless the parent is "*".
// It also refuses a name that is both an option and a section, which TOML cannot express.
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
