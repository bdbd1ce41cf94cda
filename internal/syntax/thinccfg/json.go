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
	jsonWords  = map[string]any{
		"true": true, "false": false, "null": nil,
		"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1),
	}
)

// readJSON returns the one value that the whole text is.
func readJSON(text string, bareReferences bool) (*tree.Node, error) {
	r := jsonReader{rest: text, bareReferences: bareReferences}
	n, err := r.value(0)
	r.skipSpace()
	if err == nil && r.rest != "" {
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
		return tree.NewScalar(reference), nil
	}
	for word, value := range jsonWords {
		if r.accept(word) {
			return tree.NewScalar(value), nil
		}
	}
	return r.number(depth)
}

func (r *jsonReader) number(depth int) (*tree.Node, error) {
	token := jsonNumber.FindString(r.rest)
	r.rest = r.rest[len(token):]
	if token == "" {
		return nil, errNotJSON
	}
	if strings.ContainsAny(token, ".eE") {
		f, _ := strconv.ParseFloat(token, 64) // Out of range gives infinity, as in Python.
		return tree.NewScalar(f), nil
	}
	i, err := strconv.ParseInt(token, 10, 64)
	r.skipSpace()
	// Text that only starts with many digits, such as a hash, is no number at all. The caller finds that it is not JSON.
	startsText := depth == 0 && r.rest != ""
	if err != nil && !startsText {
		return nil, errBigInt
	}
	return tree.NewScalar(i), nil
}

// items reads the items of an array or an object into n. The opening bracket has been read.
func (r *jsonReader) items(n *tree.Node, closer string, depth int) (*tree.Node, error) {
	for !r.accept(closer) {
		if len(n.Items) > 0 && !r.accept(",") {
			return nil, errNotJSON
		}
		key, err := r.key(n)
		if err != nil {
			return nil, err
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		item.Key = key
		if earlier := n.Get(key); earlier != nil {
			earlier.Replace(item) // As in Python, a repeated key keeps its first place and its last value.
		} else {
			n.Add(item)
		}
	}
	return n, nil
}

// key reads the key of the next item of n, and its colon. An item of an array has none.
func (r *jsonReader) key(n *tree.Node) (string, error) {
	if n.Kind == tree.Array {
		return "", nil
	}
	if !r.accept(`"`) {
		return "", errNotJSON
	}
	key, err := r.text()
	if err != nil {
		return "", err
	}
	if !r.accept(":") {
		return "", errNotJSON
	}
	return key.Text(), nil
}

// text reads a string whose opening quote has been read. It rewrites the string
// as strict JSON, with control characters escaped, and has encoding/json decode that.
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
			if lostSurrogate(r.rest[:i], text) {
				return nil, errSurrogate
			}
			r.rest = r.rest[i+1:]
			return tree.NewScalar(text), nil
		default:
			strict = append(strict, c)
		}
	}
	return nil, errNotJSON
}

// lostSurrogate reports whether decoding a string met half of a surrogate pair. encoding/json
// silently turns that into U+FFFD, so the decoded text has more of those than were written.
func lostSurrogate(written, decoded string) bool {
	const replacement = string(utf8.RuneError)
	meant := strings.Count(written, replacement) + strings.Count(strings.ToLower(written), `\ufffd`)
	return strings.Count(decoded, replacement) > meant
}
