package hydra

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file reads OmegaConf's interpolations. The resolvers among them are in resolvers.go.

const null = "${null}"

// translate puts the values of n into our language.
func (c *converter) translate(f *file, n *tree.Node) {
	for _, item := range n.Items {
		if n.Kind == tree.Table {
			f.checkKey(item)
		}
		c.translate(f, item)
	}
	switch {
	case n.Kind == tree.Null:
		n.Kind, n.Value = tree.String, null
	case n.Kind != tree.String:
	case strings.HasPrefix(f.source.Text[n.Origin.Value.Start:], "!!python/object"):
		f.warn(n.Origin, "this path becomes text")
		n.Value = tree.Escape(n.Text())
	case strings.Contains(n.Text(), "${"):
		p := parser{rest: n.Text(), file: f, at: n}
		whole := p.join(p.pieces(0))
		if p.err == nil && !isValid(whole.text) {
			p.err = errors.New("regimen has no reference of this form")
		}
		if p.err != nil {
			f.warn(n.Origin, "%v, so the value becomes a required one", p.err).WithHint("write the value here, or set it with an override")
			whole = piece{text: required(n.Text())}
		}
		n.Value, c.uses[n.Origin] = whole.text, whole.uses
	}
}

func (f *file) checkKey(item *tree.Node) {
	_, err := strconv.ParseFloat(item.Key, 64)
	isNumber := err == nil && strings.ContainsAny(item.Key, "0123456789")
	isQuoted := strings.IndexAny(f.source.Text[item.Origin.Key.Start:], `"'`) == 0
	if _, isRegistry := item.Registry(); isRegistry {
		f.warn(item.Origin, "a key that starts with @ makes its table a block")
	} else if !isQuoted && (isNumber || item.Key == "true" || item.Key == "false") {
		f.warn(item.Origin, "this key becomes the text %s, since TOML has no other keys", wording.Quote(item.Key))
	}
}

func isValid(text string) bool {
	_, err := expr.Parse(tree.NewScalar(text))
	return err == nil
}

func required(original string) string {
	if text := "${required: " + original + "}"; expr.IsRequired(tree.NewScalar(text)) {
		return text
	}
	return "${required: " + strings.NewReplacer("{", "(", "}", ")").Replace(original) + "}" // Its braces are not in pairs.
}

// piece is literal text, or a reference in our language.
type piece struct {
	text      string
	isLiteral bool
	uses      []*use
}

// use is a reference, whose value decides whether both languages read it alike.
type use struct {
	levels int
	path   []string
	// isSelect marks an oc.select. The other two tell of its default, or of that of a variable, which has no path.
	isSelect, givesNull, givesBool bool
	// spellsNull is set if it has a default that stands for a null inside text.
	spellsNull bool
	role       role
}

type role int

const (
	asItIs role = iota
	inText
	asText // alone, where OmegaConf makes text of it and we do not
	inSum
	inPower
)

func (p piece) as(r role) piece {
	for _, u := range p.uses {
		if u.role == asItIs {
			u.role = r
		}
	}
	return p
}

// parser stops at its first error, by dropping the rest of the text.
type parser struct {
	file  *file
	at    *tree.Node
	rest  string
	depth int
	err   error
}

func (p *parser) fail(format string, args ...any) piece {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.rest = ""
	return piece{}
}

func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// bare is the end of an argument that has no quotes.
const bare = ','

// pieces reads up to end, which is a quote, bare, or 0 for the end of the text.
func (p *parser) pieces(end byte) (pieces []piece) {
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			pieces = append(pieces, piece{text: literal.String(), isLiteral: true})
			literal.Reset()
		}
	}
	for p.rest != "" && (end == 0 || p.rest[0] != end) && (end != bare || p.rest[0] != '}') {
		after := strings.TrimLeft(p.rest, `\`)
		slashes, size := len(p.rest)-len(after), 1
		switch {
		case slashes > 0 && (strings.HasPrefix(after, "${") || end != 0 && end != bare && strings.HasPrefix(after, string(end))):
			// Here alone backslashes come in pairs, and one that is left over escapes what follows.
			literal.WriteString(p.rest[:slashes/2])
			p.rest, size = after, slashes%2
		case slashes > 0 && end == bare && strings.IndexAny(p.rest[1:], "\\()[]{}:=, \t") == 0:
			p.rest = p.rest[1:]
		case slashes > 0:
			size = slashes
		case end == bare && strings.IndexAny(p.rest, "[{") == 0:
			p.fail("a list or a table inside an interpolation cannot be converted")
			return nil
		case end == bare && endOfArgument.MatchString(p.rest):
			p.rest, size = strings.TrimLeft(p.rest, " \t"), 0
		case p.accept("${"):
			flush()
			pieces, size = append(pieces, p.interpolation()), 0
		}
		literal.WriteString(p.rest[:size])
		p.rest = p.rest[size:]
	}
	flush()
	return pieces
}

var endOfArgument = regexp.MustCompile(`^[ \t]+[,}]`)

// join makes one string of our language.
func (p *parser) join(pieces []piece) (whole piece) {
	var text strings.Builder
	for _, part := range pieces {
		if part.isLiteral {
			part.text = tree.Escape(part.text)
		} else if strings.HasSuffix(text.String(), "$") {
			return p.fail("a reference cannot follow a $")
		}
		if len(pieces) > 1 {
			part = p.inText(part)
		}
		text.WriteString(part.text)
		whole.uses = append(whole.uses, part.uses...)
	}
	whole.text = text.String()
	return whole
}

// inText returns a piece as a part of a longer string. There Hydra writes a null as None, and we need that as a default.
func (p *parser) inText(part piece) piece {
	if len(part.uses) != 1 || part.text != tree.Reference(part.uses[0].spelling()) {
		return part.as(inText)
	}
	u := part.uses[0]
	start, keys := u.start(p.at), u.path
	if table := slices.Concat(p.file.mount, p.file.nest); u.levels == 0 && tree.HasPrefix(keys, table) {
		keys = keys[len(table):]
	}
	if start != nil {
		if target := start.Find(keys); target != nil && (target.Kind == tree.Null || target.Text() == null) {
			part.text, u.spellsNull = u.withDefault("None"), true
		}
	}
	return part.as(inText)
}

// interpolation reads what follows a "${".
func (p *parser) interpolation() piece {
	p.depth++
	defer func() { p.depth-- }()
	end := strings.IndexAny(p.rest, ":{}")
	switch {
	case end < 0:
		return p.fail("an interpolation is not closed")
	case p.rest[end] == '{':
		return p.fail("the path of a reference cannot hold another reference")
	case p.depth > tree.MaxDepth:
		return p.fail("%v", tree.ErrDeep)
	}
	name := strings.TrimSpace(p.rest[:end])
	if p.rest = p.rest[end:]; p.accept(":") {
		return p.resolver(name)
	}
	p.accept("}")
	u := p.key(name)
	return piece{text: tree.Reference(u.spelling()), uses: []*use{u}}
}

var keyPath = regexp.MustCompile(`^(\.*)((?:[^\s.\[\]]+|\[[^\s.\[\]]+\])(?:\.[^\s.\[\]]+|\[[^\s.\[\]]+\])*)$`)

func (p *parser) key(written string) *use {
	match := keyPath.FindStringSubmatch(written)
	if match == nil {
		p.fail("%s is no key path", wording.Brief(written))
		return &use{}
	}
	return &use{levels: len(match[1]), path: strings.FieldsFunc(match[2], func(r rune) bool { return strings.ContainsRune(".[]", r) })}
}

func (u *use) spelling() string { return strings.Repeat(".", u.levels) + tree.FormatPath(u.path) }

func (u *use) withDefault(fallback string) string {
	spelling := u.spelling()
	if u.levels == 0 && expr.LooksLikeVariable(u.path) || slices.Contains([]string{"null", "env", "calc", "required"}, spelling) {
		spelling = "'" + spelling + "'"
	}
	return "${" + spelling + ":-" + fallback + "}"
}

// start returns the table or the array from which the path of a reference in n starts, or nil.
func (u *use) start(n *tree.Node) *tree.Node {
	if u.levels == 0 {
		return n.Root()
	}
	for range u.levels {
		if n != nil {
			n = n.Parent
		}
	}
	return n
}
