package thinccfg

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// jsonReader reads JSON as ujson does, which confection uses: it also takes NaN, Infinity,
// 01, 1. and raw control characters in strings. encoding/json takes none of these.
type jsonReader struct {
	rest string
	// bareReferences lets ${a.b} stand as a value, which is then read as that string.
	bareReferences bool
}

var (
	errNotJSON   = errors.New("not JSON")
	errBigInt    = errors.New("it has an integer that is too large for TOML")
	errSurrogate = errors.New("it has half of a surrogate pair, which TOML cannot hold")

	jsonNumber = regexp.MustCompile(`^(-?[0-9]+(\.[0-9]*)?|-\.[0-9]+)([eE][+-]?[0-9]+)?`)
	jsonWords  = map[string]tree.Node{
		"true": {Kind: tree.Bool, Value: true}, "false": {Kind: tree.Bool, Value: false}, "null": {Kind: tree.Null},
		"NaN": {Kind: tree.Float, Value: math.NaN()}, "Infinity": {Kind: tree.Float, Value: math.Inf(1)},
		"-Infinity": {Kind: tree.Float, Value: math.Inf(-1)},
	}
)

func (r *jsonReader) read() (*tree.Node, error) {
	n, err := r.value(0)
	if r.skipSpace(); err == nil && r.rest != "" {
		return nil, errNotJSON
	}
	return n, err
}

func (r *jsonReader) skipSpace() { r.rest = strings.TrimLeft(r.rest, " \t\r\n") }

func (r *jsonReader) accept(token string) (found bool) {
	r.skipSpace()
	r.rest, found = strings.CutPrefix(r.rest, token)
	return found
}

func (r *jsonReader) value(depth int) (*tree.Node, error) {
	switch {
	case depth > tree.MaxDepth:
		return nil, tree.ErrDeep
	case r.accept("["):
		return r.items(&tree.Node{Kind: tree.Array}, "]", depth)
	case r.accept("{"):
		return r.items(&tree.Node{Kind: tree.Table}, "}", depth)
	case r.accept(`"`):
		return r.text()
	case r.bareReferences && strings.HasPrefix(r.rest, "${"):
		end := strings.Index(r.rest, "}") + 1
		reference := r.rest[:end]
		r.rest = r.rest[end:]
		return textNode(reference), nil
	}
	for word, n := range jsonWords {
		if r.accept(word) {
			return &n, nil
		}
	}
	token := jsonNumber.FindString(r.rest)
	r.rest = r.rest[len(token):]
	if token == "" {
		return nil, errNotJSON
	}
	if strings.ContainsAny(token, ".eE") {
		f, _ := strconv.ParseFloat(token, 64) // Out of range gives infinity, as in Python.
		return &tree.Node{Kind: tree.Float, Value: f}, nil
	}
	i, err := strconv.ParseInt(token, 10, 64)
	if r.skipSpace(); err != nil && (r.rest == "" || depth > 0) {
		return nil, errBigInt
	}
	return &tree.Node{Kind: tree.Int, Value: i}, nil
}

func textNode(text string) *tree.Node { return &tree.Node{Kind: tree.String, Value: text} }

func (r *jsonReader) items(n *tree.Node, closer string, depth int) (*tree.Node, error) {
	for first := true; !r.accept(closer); first = false {
		if !first && !r.accept(",") {
			return nil, errNotJSON
		}
		key := textNode("")
		if n.Kind == tree.Table {
			if !r.accept(`"`) {
				return nil, errNotJSON
			}
			var err error
			if key, err = r.text(); err != nil {
				return nil, err
			}
			if !r.accept(":") {
				return nil, errNotJSON
			}
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if item.Key = key.Text(); n.Get(item.Key) != nil {
			n.Get(item.Key).Replace(item)
		} else {
			n.Add(item)
		}
	}
	return n, nil
}

// text reads a string whose opening quote has been read.
func (r *jsonReader) text() (*tree.Node, error) {
	strict := []byte{'"'}
	for i := 0; i < len(r.rest); i++ {
		switch c := r.rest[i]; {
		case c == '\\' && i+1 < len(r.rest):
			i++
			strict = append(strict, c, r.rest[i])
		case c < ' ':
			strict = append(strict, strings.Trim(wording.Quote(string(c)), `"`)...)
		case c == '"':
			var text string
			if json.Unmarshal(append(strict, c), &text) != nil {
				return nil, errNotJSON
			}
			const replacement = string(utf8.RuneError)
			if strings.Count(text, replacement) > strings.Count(r.rest[:i], replacement)+strings.Count(strings.ToLower(r.rest[:i]), `\ufffd`) {
				return nil, errSurrogate
			}
			r.rest = r.rest[i+1:]
			return textNode(text), nil
		default:
			strict = append(strict, c)
		}
	}
	return nil, errNotJSON
}
