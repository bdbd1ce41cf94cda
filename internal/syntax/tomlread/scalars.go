package tomlread

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// chunkSize spreads the decoder's set-up over many scalars, and keeps the search for a bad one short.
const chunkSize = 512

// decodeScalars gives each scalar its kind and its value. A bad one stays invalid, and it returns at most so many problems of those.
func (s *scanner) decodeScalars(scalars []*tree.Node, most int) (problems diag.List) {
	tokens := make([]string, 0, min(len(scalars), chunkSize))
	for chunk := range slices.Chunk(scalars, chunkSize) {
		tokens = tokens[:0]
		for _, n := range chunk {
			// A checkout with Windows line endings must mean the same.
			tokens = append(tokens, strings.ReplaceAll(s.source.Slice(n.Origin.Value), "\r\n", "\n"))
		}
		if decodeInto(chunk, tokens) == nil {
			continue
		}
		// The decoder does not say which token is bad, so it gets them one by one.
		for i, n := range chunk {
			if err := decodeInto(chunk[i:i+1], tokens[i:i+1]); err != nil && len(problems) < most {
				problems.Add(s.badScalar(n, err))
			}
		}
		if len(problems) == most {
			break
		}
	}
	return problems
}

// decodeInto gives each of the scalars the value of its token, unless one of the tokens is bad.
func decodeInto(scalars []*tree.Node, tokens []string) error {
	values, err := decodeAll(tokens)
	for i, value := range values {
		scalars[i].Kind = tree.KindOf(value)
		scalars[i].Value = value
	}
	return err
}

// badScalar returns the problem of a scalar that the decoder has refused with err.
func (s *scanner) badScalar(n *tree.Node, err error) *diag.Diagnostic {
	token := s.source.Slice(n.Origin.Value)
	subject := "the value"
	if n.Parent != nil {
		subject += " of " + n.Path()
	}
	problem := diag.In(s.source, n.Origin.Value, diag.Syntax, "%s is not valid TOML: %s", subject, explain(token, err))
	problem.Path = n.Path()
	s.adviseOnScalar(problem, n)
	return problem
}

// explain passes on the decoder's complaint, unless that would speak of the array that we wrapped the token in.
func explain(token string, err error) string {
	message := err.Error()
	speaksOfArray := strings.HasPrefix(message, "expected a comma") || strings.HasPrefix(message, "expected value")
	if speaksOfArray {
		return wording.Shorten(token) + " is no number, boolean, date or quoted string"
	}
	return wording.Shorten(strings.ReplaceAll(message, "int64", "a 64-bit integer"))
}

// errNoScalar is worded as the decoder words the same fault, so that [explain] treats the two alike.
var errNoScalar = errors.New("expected value")

// decodeAll has the decoder read tokens as the items of one array.
func decodeAll(tokens []string) (values []any, err error) {
	defer func() {
		// The decoder panics where its lexer and its parser disagree on a malformed token.
		if recover() != nil {
			values, err = nil, errNoScalar
		}
	}()
	var document any
	_, err = toml.Decode("v=["+strings.Join(tokens, ",")+"]", &document)
	if parseErr, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, errors.New(parseErr.Message)
	}
	table, _ := document.(map[string]any)
	values, _ = table["v"].([]any)
	if len(values) != len(tokens) {
		return nil, errNoScalar
	}
	for i, value := range values {
		if tree.KindOf(value) == tree.Time && badOffset.MatchString(tokens[i]) {
			return nil, errors.New("the offset of its time zone is out of range")
		}
	}
	return values, nil
}

// badOffset matches the offsets that the decoder takes and TOML does not.
var badOffset = regexp.MustCompile(`[+-](24:\d\d|\d\d:60)$`)
