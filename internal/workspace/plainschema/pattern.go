package plainschema

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// unicodeClasses has what pydantic means by each class. To Go, \w and the others mean ASCII alone.
var unicodeClasses = map[string]string{
	`\w`: `[\pL\pM\pN_]`, `\d`: `\p{Nd}`, `\s`: `[\s\v\x85\pZ]`,
	`\W`: `[^\pL\pM\pN_]`, `\D`: `\P{Nd}`, `\S`: `[^\s\v\x85\pZ]`,
}

// pattern is a regular expression of a schema. One that Go cannot run has an error, and matches any text.
type pattern struct {
	written  string
	compiled *regexp.Regexp
	err      error
}

// compilePattern leaves its error in the pattern, since the library would lose the place of a pattern of keys.
func compilePattern(written string) (jsonschema.Regexp, error) {
	p := &pattern{written: written}
	if _, p.err = syntax.Parse(written, syntax.Perl); p.err == nil {
		p.compiled, p.err = regexp.Compile(widen(written))
	}
	return p, nil
}

// widen replaces the classes in a pattern by those of unicodeClasses.
func widen(written string) string {
	var widened strings.Builder
	inBrackets := false
	for _, token := range regexp.MustCompile(`(?s)\[:\w+:\]|\\.|.`).FindAllString(written, -1) {
		inBrackets = token == "[" || inBrackets && token != "]"
		if class, isClass := unicodeClasses[token]; !isClass || !inBrackets {
			widened.WriteString(cmp.Or(class, token))
			continue
		}
		// Brackets do not nest, so the class is spelt out as ranges.
		class, _ := syntax.Parse(unicodeClasses[token], syntax.Perl)
		for bounds := range slices.Chunk(class.Rune, 2) {
			fmt.Fprintf(&widened, `\x{%x}-\x{%x}`, bounds[0], bounds[1])
		}
	}
	return widened.String()
}

func (p *pattern) String() string { return p.written }

func (p *pattern) MatchString(text string) bool { return p.err != nil || p.compiled.MatchString(text) }

// checkPatterns returns an error for a pattern of a part that Go cannot run.
func checkPatterns(part *jsonschema.Schema) error {
	invalid := func(p *pattern, path ...string) error {
		fault := &kind.Format{Got: p.written, Want: "regex", Err: p.err}
		cause := &jsonschema.ValidationError{InstanceLocation: path, ErrorKind: fault}
		return &jsonschema.SchemaValidationError{URL: part.Location, Err: cause}
	}
	// Pydantic writes a pattern that looks ahead for each Decimal, which must not make the rest of the schema useless.
	p, ok := part.Pattern.(*pattern)
	if ok && p.err != nil && !regexp.MustCompile(`\(\?<?[=!]`).MatchString(p.written) {
		return invalid(p, "pattern")
	}
	// These decide which keys are known, so none may go unchecked.
	for keys := range part.PatternProperties {
		if p := keys.(*pattern); p.err != nil {
			return invalid(p, "patternProperties", p.written)
		}
	}
	return nil
}
