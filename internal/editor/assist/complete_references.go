package assist

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// placeholder is put in at the cursor, so that a name that is not begun, or that ends in a dot, is a name all the same.
const placeholder = "x"

// referenceCompleter offers what can go on with a name inside "${".
type referenceCompleter struct {
	File
	text quoted
	// holder is the key path of the string.
	holder []string
	// begun is the name up to the cursor. Its path lacks the segment that the cursor is in.
	begun expr.Mention
	// segment is that segment and those after it, and name is the whole name.
	segment, name tree.Span
}

func (f File) completeReference(q quoted, holder []string, offset int) []Completion {
	at, isInside := q.index(offset)
	if !isInside || !f.hasReferences() {
		return nil
	}
	before := q.text[:at] + placeholder
	begun, found := mentionAround(before, at)
	if !found || begun.Kind != expr.OfKey {
		return nil
	}
	end := at
	if whole, found := mentionAround(before+q.text[at:], at); found {
		end = whole.End - len(placeholder)
	}
	var partial string
	begun.Path, partial = split(begun.Path)
	r := referenceCompleter{File: f, text: q, holder: holder, begun: begun}
	r.segment = q.span(len(before)-len(partial), end)
	r.name = q.span(begun.Start, end)
	if begun.InCalc {
		return slices.Concat(r.arguments(), r.keys(), r.functions())
	}
	return append(r.keys(), r.otherKinds()...)
}

// mentionAround returns the mention that has the byte at an index of text.
func mentionAround(text string, index int) (expr.Mention, bool) {
	for _, m := range expr.Mentions(text) {
		if m.Start <= index && index < m.End {
			return m, true
		}
	}
	return expr.Mention{}, false
}

// keys offers the key paths that go on from what has been typed. A part gets those of the first config that extends it too.
func (r referenceCompleter) keys() (all []Completion) {
	const mostScopes = 2
	offered := map[string]bool{}
	scopes := 0
	for s := range r.scopes() {
		scopes++
		if scopes > mostScopes {
			break
		}
		holder := s.inFile(r.holder)
		path, ok := r.begun.From(holder)
		table := s.at(path).value
		if !ok || table == nil {
			continue
		}
		for _, key := range keysBelow(table, s.at(holder).value, r.spellSegment) {
			if !offered[key.written] {
				offered[key.written] = true
				c := completionAt(r.segment, key.written, Key)
				c.Detail = label(key.value.Node)
				all = append(all, c)
			}
		}
	}
	return all
}

// spellSegment quotes a key if it needs that, with the kind of quote that the string itself does not use.
func (r referenceCompleter) spellSegment(key string) (spelt string, ok bool) {
	if !expr.NeedsQuotes(key, r.begun.InCalc) {
		return key, wording.Printable(key) == key
	}
	quote := "'"
	if r.text.quote[0] == '\'' {
		quote = `"`
	}
	return quote + key + quote, needsNoEscape(key)
}

// functions offers those whose names start as the path does that has been typed. A function's name may have dots too.
func (r referenceCompleter) functions() (all []Completion) {
	start := strings.Join(slices.Concat(r.begun.Path, []string{""}), ".")
	for _, fn := range functionsOf(r.Set) {
		if strings.HasPrefix(fn.Name, start) {
			c := completionAt(r.name, fn.Name, Function)
			c.Detail = wording.Printable(fn.signature())
			c.Doc = fn.describe()
			all = append(all, c)
		}
	}
	return all
}

// arguments offers the optional arguments of the function that the cursor is in a call of.
func (r referenceCompleter) arguments() (all []Completion) {
	fn, _ := r.function(r.begun.Call)
	if fn.params == nil || len(r.begun.Path) > 0 {
		return nil
	}
	for _, field := range fn.params.Fields {
		if field.Required() {
			continue
		}
		c := completionAt(r.name, field.Key, Parameter)
		if !strings.HasPrefix(r.Source.Text[r.name.End:], "=") {
			c.NewText += "="
		}
		c.Detail = wording.Printable(facts(field, fn.params))
		c.Doc = describeField(field, fn.params)
		all = append(all, c)
	}
	return all
}

// otherKinds offers the references that name no key.
func (r referenceCompleter) otherKinds() (all []Completion) {
	if r.begun.Levels > 0 || len(r.begun.Path) > 0 {
		return nil
	}
	for _, kind := range []struct{ start, meaning string }{
		{"calc: ", "a calculation"},
		{"env:", "an environment variable"},
		{"required: ", "a value that another file must give"},
		{"null", "no value"},
	} {
		c := completionAt(r.name, strings.TrimSpace(kind.start), Function)
		c.NewText = kind.start
		c.Detail = kind.meaning
		all = append(all, c)
	}
	return all
}

func completionAt(span tree.Span, text string, kind Kind) Completion {
	return Completion{Label: text, Kind: kind, Replace: span, NewText: text, FilterText: text}
}
