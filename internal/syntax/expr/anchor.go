package expr

import (
	"path/filepath"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// KeyText returns the text of the string at a key path, as the config language spells it, and the folder of its file.
type KeyText func(path []string) (text, dir string, ok bool)

// Anchor takes a path that has env references, written in a file of the folder dir. It returns a path that means
// the same in any file: wherever the path's start is relative to that folder, the folder is put before it.
// A variable's own value starts at the working directory, so of a reference at the start only the default changes.
func Anchor(path, dir string, keyText KeyText) string {
	a := anchorer{keyText: keyText}
	return a.anchor(path, "", dir)
}

type anchorer struct {
	keyText KeyText
	keys    int // how many keys have been put in
}

// anchor returns the anchored form of text, which the text following comes after.
func (a *anchorer) anchor(text, following, dir string) string {
	if text == "" && strings.HasPrefix(following, "${") {
		return text // The start is then another variable's.
	}
	if !strings.HasPrefix(text, "${") {
		if tree.IsRooted(text + following) {
			return text
		}
		return tree.Escape(dir) + string(filepath.Separator) + text
	}
	p := parser{text: text}
	first, err := p.reference()
	if err != nil {
		return text
	}
	rest := p.rest()
	switch first := first.(type) {
	case *envRef:
		if first.optional {
			opening, fallback, _ := strings.Cut(strings.TrimSuffix(first.portable, "}"), ":-")
			return opening + ":-" + a.anchor(fallback, rest+following, dir) + "}" + rest
		}
	case *keyRef:
		value, keyDir, ok := a.keyText(first.path)
		a.keys++
		if !ok && first.fallback != nil {
			return a.anchor(first.fallback.portable+rest, following, dir)
		}
		if !ok || a.keys > tree.MaxDepth {
			return text
		}
		if rest+following == "" {
			dir = keyDir // A whole reference passes on a path with its start.
		}
		return a.anchor(value+rest, following, dir)
	}
	return text
}
