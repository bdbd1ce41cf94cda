// Package plainschema checks a plain TOML file against a JSON Schema.
//
// A library decides whether the file is valid. This package gives the library the file's values as JSON,
// and turns its tree of failed keywords into one problem for each mistake, in the words that the rest of the engine uses.
package plainschema

import (
	"errors"
	"net/url"
	"regexp"
	"regexp/syntax"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Schema is a compiled JSON Schema. Several goroutines may use it at once.
type Schema struct {
	root *jsonschema.Schema
	// mutex guards the compiler, which finds the part of the schema that a violation names.
	mutex    sync.Mutex
	compiler *jsonschema.Compiler
}

// Compile reads the named schema, and the files that it refers to. It never fetches a remote reference.
// The schema is nil if there are problems, which point into the schema's files.
func Compile(files compose.Files, name string) (*Schema, diag.List) {
	loader, address := newLoader(files, name)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(loader)
	compiler.UseRegexpEngine(compilePattern)
	root, err := compiler.Compile(address)
	if err != nil {
		return nil, diag.List{loader.explain(err)}
	}
	return &Schema{root: root, compiler: compiler}, nil
}

// part returns the subschema at a location that the library reported, or one that demands nothing.
func (s *Schema) part(location string) *jsonschema.Schema {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	part, err := s.compiler.Compile(location)
	if err != nil {
		return &jsonschema.Schema{}
	}
	return part
}

// compilePattern lets any text pass a pattern that looks ahead or behind, which Go cannot run.
// One such pattern, written for Python, must not make the rest of the schema useless.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if refusal, ok := errors.AsType[*syntax.Error](err); ok && isLookaround(refusal.Expr) {
		return regexp.Compile("")
	}
	return compiled, err
}

func isLookaround(expression string) bool {
	return regexp.MustCompile(`^\(\?<?[=!]`).MatchString(expression)
}

// explain turns an error of the compiler into a problem in one of the schema's files.
func (l *loader) explain(err error) *diag.Problem {
	if l.problem != nil {
		return l.problem
	}
	if refused, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		problem := l.atMention(refused.URL, diag.BadReference, "the schema refers to %s, which is not a local file", wording.Quote(refused.URL))
		return problem.WithHint("regimen fetches nothing: save that schema beside this one, and refer to it by its path")
	}
	if dangling, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		pointer := "#" + fragmentOf(dangling.URL)
		return l.atMention(pointer, diag.DanglingReference, "the schema refers to %s, which does not exist", wording.Quote(pointer))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if violation, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return l.explainInvalid(invalid.URL, violation)
		}
	}
	return diag.In(l.sources[0], tree.Span{}, diag.BadDeclaration, "the schema cannot be used: %s", wording.Printable(err.Error()))
}

// explainInvalid reports the first keyword that breaks the rules of JSON Schema itself.
func (l *loader) explainInvalid(address string, violation *jsonschema.ValidationError) *diag.Problem {
	for len(violation.Causes) > 0 {
		violation = violation.Causes[0]
	}
	source := l.sourceAt(address)
	span := locate(source.Text, violation.InstanceLocation)
	return diag.In(source, span, diag.BadDeclaration, "the schema is not valid %s", wording.Printable(violation.Error()))
}

func fragmentOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return parsed.Fragment
}
