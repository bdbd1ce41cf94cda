package assist

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/regimen/regimen/internal/wording"
)

// Text is a few paragraphs for people. The words in it come from configs and plugins, and stay text in either format.
type Text struct{ paragraphs [][]piece }

// piece is a part of a paragraph.
type piece struct {
	text   string
	isCode bool
}

func words(text string) piece { return piece{text: text} }
func code(text string) piece  { return piece{text: text, isCode: true} }

// add appends a paragraph.
func (t *Text) add(pieces ...piece) { t.paragraphs = append(t.paragraphs, pieces) }

// addDoc appends the doc of a component or a parameter, if it has one.
func (t *Text) addDoc(doc string) {
	if doc = strings.Join(strings.Fields(doc), " "); doc != "" {
		t.add(words(doc))
	}
}

// then returns t followed by more.
func (t Text) then(more Text) Text { return Text{slices.Concat(t.paragraphs, more.paragraphs)} }

// IsZero reports whether t says nothing.
func (t Text) IsZero() bool { return len(t.paragraphs) == 0 }

// Plain returns t with no markup.
func (t Text) Plain() string { return t.render(func(p piece) string { return p.text }) }

// Markdown returns t as CommonMark.
func (t Text) Markdown() string {
	return t.render(func(p piece) string {
		if p.isCode {
			return codeSpan(p.text)
		}
		return markup().ReplaceAllStringFunc(p.text, escapeLast)
	})
}

func (t Text) render(spell func(piece) string) string {
	paragraphs := make([]string, len(t.paragraphs))
	for i, pieces := range t.paragraphs {
		for _, p := range pieces {
			p.text = wording.Printable(p.text)
			paragraphs[i] += spell(p)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// markup matches text that ends in a character which Markdown would act on. An underscore inside a word is harmless.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("[\\\\`*\\[\\]<>&|~#]|\\b_+|^[-+]|^\\d+[.)]")
})

func escapeLast(text string) string {
	if text[0] == '_' {
		return strings.ReplaceAll(text, "_", `\_`)
	}
	last := len(text) - 1
	return text[:last] + `\` + text[last:]
}

// codeSpan encloses text in more backticks than it has in a row.
func codeSpan(text string) string {
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}
