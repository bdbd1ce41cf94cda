package thinccfg

import (
	"bytes"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Convert returns a .cfg file as TOML of the same meaning, with its references and comments. Diagnostics call it name.
func Convert(name string, data []byte) ([]byte, error) {
	source := &tree.Source{Name: name}
	if _, problem := tomlread.Decode(source, data); problem != nil {
		return nil, diag.Error(source, problem)
	}
	d := &document{source: source, byName: map[string]*section{}}
	converted := d.convert()
	return converted, diag.Error(source, d.problems...)
}

func (d *document) convert() []byte {
	if d.refuseYAML() {
		return nil
	}
	d.read()
	d.checkNesting()
	for _, s := range d.sections {
		for _, o := range s.options {
			o.unquote()
		}
	}
	for _, s := range d.sections {
		for _, o := range s.options {
			d.evaluate(o)
		}
	}
	if len(d.problems) > 0 {
		return nil
	}
	return d.write()
}

// output is the TOML so far, with the place in the .cfg file that each of its lines came from.
type output struct {
	text    bytes.Buffer
	origins []tree.Span
}

func (out *output) line(text string, from tree.Span) {
	out.text.WriteString(text + "\n")
	out.origins = append(out.origins, from)
}

func (out *output) comments(lines []string, from tree.Span) {
	for _, text := range lines {
		out.line(wording.Printable(strings.ReplaceAll(text, "\t", " ")), from)
	}
}

// write returns the document as TOML, in its own order and with its comments.
func (d *document) write() []byte {
	var out output
	for _, s := range d.sections {
		out.comments(s.above, s.span)
		header := "[" + s.path() + "]"
		if s.trailer != "" {
			header += " # " + wording.Printable(strings.TrimLeft(s.trailer, "#; "))
		}
		out.line(header, s.span)
		for _, o := range s.options {
			out.comments(o.above, o.span)
			out.line(tree.FormatKey(o.key)+" = "+d.spell(o), o.span)
		}
	}
	out.comments(withoutBlanks(d.below), tree.Span{})
	d.readBack(&out)
	return out.text.Bytes()
}

// readBack reads the output as a config, to find out whether it is within the limits of one.
// It reports a fault at the place in the .cfg file that the faulty line came from.
func (d *document) readBack(out *output) {
	result := &tree.Source{Text: out.text.String()}
	_, problem := tomlread.Document(result)
	if problem == nil {
		return
	}
	line, _ := result.Position(problem.Span.Start)
	line = min(line, len(out.origins))
	d.fail(out.origins[line-1], "this cannot be converted: %s", problem.Message)
}
