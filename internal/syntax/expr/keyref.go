package expr

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// keyRef is a reference to a key.
type keyRef struct {
	path     []string  // from the root, also if the reference is relative
	fallback *fallback // nil unless it has a default
	written  string
	// likeVariable is set if a shell would read the name, such as HOME, and nothing marks it as a key's.
	likeVariable bool
}

func (r *keyRef) eval(e *evaluation) (*tree.Node, error) {
	switch {
	case r.fallback == nil || !e.scope.Lacks(r.path):
		return e.scope.Key(r.path, r.written), nil
	case r.likeVariable:
		return nil, shellDefault(r)
	}
	return r.fallback.eval(e)
}

// key reads the rest of a ${a.b}, a ${.b}, a ${a.b:-default} or a ${null} that began at start.
func (p *parser) key(start int) (part, error) {
	pathStart := p.pos
	afterDots := strings.TrimLeft(p.rest(), ".")
	levels := len(p.rest()) - len(afterDots)
	isPlain := levels == 0 && !strings.HasPrefix(afterDots, `"`) && !strings.HasPrefix(afterDots, "'")
	path, rest, err := tree.CutPath(afterDots, tree.IsPathByte)
	if errors.Is(err, tree.ErrLongPath) {
		return nil, err
	}
	if err != nil {
		return nil, p.badReference(p.text[start:])
	}
	p.pos = len(p.text) - len(rest)
	p.note(Mention{Kind: OfKey, Start: pathStart, End: p.pos, Path: path, Levels: levels})
	if levels > 0 && p.pins == nil { // A pinned string stays at its key.
		holder, err := p.holderPath(levels, p.text[pathStart:p.pos])
		if err != nil {
			return nil, err
		}
		path = append(holder, path...)
		p.respell(pathStart, spellPath(path))
	}
	likeVariable := isPlain && LooksLikeVariable(path) && !strings.ContainsAny(path[0], "-@*")
	ref := &keyRef{path: path, likeVariable: likeVariable}
	p.skipSpace()
	if p.accept(":-") {
		if isPlain && len(path) == 1 && isReserved(path[0]) { // ${calc :-1} must not differ silently from ${calc:-1}.
			return nil, p.badReference(p.text[start:])
		}
		ref.fallback, err = p.fallback()
		if err != nil {
			return nil, err
		}
	}
	if !p.accept("}") {
		return nil, p.badReference(p.text[start:])
	}
	if isPlain && ref.fallback == nil && slices.Equal(path, []string{"null"}) {
		return constant{}, nil
	}
	ref.written = p.text[start:p.pos]
	return ref, nil
}

// holderPath returns the path of the table or array that lies so many levels above the text.
// An array counts as a level, as it does in OmegaConf.
func (p *parser) holderPath(levels int, written string) ([]string, error) {
	if p.at == nil || p.at.Parent == nil {
		return nil, nil
	}
	holder := p.at
	for climbed := range levels {
		if holder.Parent == nil {
			return nil, &Error{
				Message: fmt.Sprintf("the path %s starts above the top level", wording.Shorten(written)),
				Hint:    "from here, a key of the top level is ${" + strings.Repeat(".", climbed) + "KEY} or ${KEY}",
				// The file may be meant for a table of another config.
				Incomplete: true,
			}
		}
		holder = holder.Parent
	}
	return holder.Segments(), nil
}

// isReserved reports whether a reference that starts with the word may be something other than a key's.
func isReserved(word string) bool {
	return word == "null" || word == "env" || word == "calc" || word == "required"
}

// spellPath spells a path so that a reference can take it for nothing else.
func spellPath(path []string) string {
	if len(path) == 1 && (isReserved(path[0]) || LooksLikeVariable(path)) {
		return wording.Quote(path[0])
	}
	return tree.FormatPath(path)
}

// respelling is a piece of the text that depends on its place in the config, and a spelling that does not.
type respelling struct {
	start, end int
	text       string
}

// respell records another spelling for what has been read since start.
func (p *parser) respell(start int, text string) {
	p.respellings = append(p.respellings, respelling{start: start, end: p.pos, text: text})
}

// portable returns what has been read since start, with every path starting at the root.
// A mask needs that, since references carry it to other keys.
func (p *parser) portable(start int) string {
	first := sort.Search(len(p.respellings), func(i int) bool { return p.respellings[i].start >= start })
	if first == len(p.respellings) {
		return p.text[start:p.pos]
	}
	var text strings.Builder
	for _, r := range p.respellings[first:] {
		text.WriteString(p.text[start:r.start])
		text.WriteString(r.text)
		start = r.end
	}
	text.WriteString(p.text[start:p.pos])
	return text.String()
}

// portableText returns the whole text of n, with every path starting at the root.
func portableText(n *tree.Node) string {
	p := parser{text: n.Text(), at: n}
	if _, err := p.template(toEnd); err != nil {
		return n.Text()
	}
	return p.portable(0)
}

// Await returns what stands for the string n, whose value needs the data of a block.
func Await(scope Scope, n, block *tree.Node) *tree.Awaited {
	awaited := &tree.Awaited{Block: block, Expression: portableText(n)}
	for _, mention := range Mentions(n.Text()) {
		if mention.Kind == OfVariable {
			value, _ := scope.Env(n.Text()[mention.Start:mention.End], false)
			awaited.Variables = append(awaited.Variables, value)
		}
	}
	return awaited
}
