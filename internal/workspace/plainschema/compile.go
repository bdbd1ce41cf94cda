// Package plainschema checks a plain file against a JSON Schema.
//
// The library santhosh-tekuri/jsonschema decides what is valid. This package gives it the schema's files (compile.go)
// and the plain file's values (validate.go), and turns its errors into problems at the user's own keys (explain.go).
// A part is a schema or any schema inside it, and a union is the list of parts under an "anyOf" or a "oneOf".
package plainschema

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Compile reads the named schema, and the files that it refers to. It never fetches a remote reference.
// The schema is nil if there are problems, which point into the schema's files.
func Compile(files compose.Files, name string) (*Schema, diag.List) {
	address := &url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(files.ID(name)))}
	l := &loader{files: files}
	if l.read(name, address) == nil {
		return nil, l.problems
	}
	s := &Schema{parts: map[string]*jsonschema.Schema{}}
	// Only a custom vocabulary gets to see every part of a schema. With one, the library no longer validates what is
	// under "definitions", so a compiler without it goes first.
	strict, collecting := newCompiler(l), newCompiler(l)
	collecting.AssertVocabs()
	collecting.RegisterVocabulary(&jsonschema.Vocabulary{URL: "urn:regimen", Compile: s.collect})
	_, err := strict.Compile(address.String())
	if err == nil {
		s.root, err = collecting.Compile(address.String())
	}
	if err != nil {
		l.report(err)
		return nil, l.problems
	}
	s.limitWork()
	return s, nil
}

func newCompiler(l *loader) *jsonschema.Compiler {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	// Pydantic 1 names no draft, and writes a tuple in a way that the latest one forbids.
	if regexp.MustCompile(`"items"\s*:\s*\[\s*\{`).MatchString(l.documents[0].text) {
		compiler.DefaultDraft(jsonschema.Draft2019)
	}
	compiler.UseLoader(l)
	compiler.UseRegexpEngine(compilePattern)
	return compiler
}

// loader gives the library the files of a schema, and nothing from anywhere else.
type loader struct {
	files     compose.Files
	documents []*document
	problems  diag.List
}

// Load implements jsonschema.URLLoader.
func (l *loader) Load(address string) (any, error) {
	wanted, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if found := l.loaded(wanted); found != nil {
		return found.value, nil
	}
	if name := l.nameOf(wanted); name != "" {
		if found := l.read(name, wanted); found != nil {
			return found.value, nil
		}
	}
	return nil, errors.ErrUnsupported // Its text is never shown: report words the problem.
}

func (l *loader) loaded(address *url.URL) *document {
	for _, d := range l.documents {
		if d.address.Host == address.Host && d.address.Path == address.Path {
			return d
		}
	}
	return nil
}

// nameOf returns the name of the local file that an address stands for, or "". The library resolves a relative
// reference against the "$id" of its document, which may be on the web, so the address is made relative again.
func (l *loader) nameOf(address *url.URL) string {
	for _, d := range l.documents {
		relative, err := filepath.Rel(path.Dir(d.id.Path), address.Path)
		if err == nil && d.id.Scheme == address.Scheme && d.id.Host == address.Host {
			name := filepath.ToSlash(filepath.Join(filepath.Dir(d.source.Name), relative))
			if address.Scheme == "file" || l.files.Exists(l.files.ID(name)) {
				return name
			}
			break
		}
	}
	return ""
}

func (l *loader) read(name string, address *url.URL) *document {
	read, problem := readDocument(l.files, name, address)
	if problem != nil {
		l.problems.Add(problem)
		return nil
	}
	l.documents = append(l.documents, read)
	return read
}

// report turns an error of the compiler into a problem, unless it comes from a file that has its problem already.
func (l *loader) report(err error) {
	if len(l.problems) > 0 {
		return
	}
	switch err := err.(type) { //nolint:errorlint // The library wraps none of these.
	case *jsonschema.LoadURLError:
		l.reportReference(err.URL, diag.BadReference, "is not a local file").
			WithHint("regimen fetches nothing: save that schema beside this one, and refer to it by its path")
	case *jsonschema.JSONPointerNotFoundError:
		l.reportReference(err.URL, diag.DanglingReference, "does not exist")
	case *jsonschema.AnchorNotFoundError:
		l.reportReference(err.Reference, diag.DanglingReference, "does not exist")
	case *jsonschema.SchemaValidationError:
		l.reportInvalid(err)
	default:
		l.problems.Add(diag.In(l.documents[0].source, tree.Span{}, diag.BadDeclaration,
			"the schema is not valid: %s", wording.Printable(err.Error())))
	}
}

// reportReference points at a reference to an address, since the library does not say where it met that address.
func (l *loader) reportReference(address, code, fault string) *diag.Diagnostic {
	source, span := l.documents[0].source, tree.Span{}
	for _, d := range l.documents {
		if written, at := d.referenceTo(address); written != "" {
			source, span, address = d.source, at, written
			break
		}
	}
	problem := diag.In(source, span, code, "the schema refers to %s, which %s", wording.Quote(address), fault)
	return l.problems.Add(problem)
}

// reportInvalid reports a keyword that breaks the rules of JSON Schema itself.
func (l *loader) reportInvalid(err *jsonschema.SchemaValidationError) {
	address, _ := url.Parse(err.URL) // The library has made it from a URL.
	d := cmp.Or(l.loaded(address), l.documents[0])
	top, _ := errors.AsType[*jsonschema.ValidationError](err.Err)
	cause := deepestCause(top)
	var segments []string
	for _, segment := range strings.Split(address.Fragment, "/")[1:] {
		segments = append(segments, strings.NewReplacer("~1", "/", "~0", "~").Replace(segment))
	}
	segments = append(segments, cause.InstanceLocation...)
	problem := diag.In(d.source, d.locate(segments), diag.BadDeclaration, "the schema is not valid at %s: %s",
		wording.Quote(path.Join("#", strings.Join(segments, "/"))),
		wording.Printable(cause.ErrorKind.LocalizedString(message.NewPrinter(language.English))))
	if d.keyword("$schema") == "" {
		problem.Hint = `a schema with no "$schema" is read as draft 2020-12`
	}
	l.problems.Add(problem)
}

// deepestCause returns the most specific of the errors under err. Ties go by place, since the library's order varies.
func deepestCause(err *jsonschema.ValidationError) *jsonschema.ValidationError {
	if len(err.Causes) == 0 {
		return err
	}
	var causes []*jsonschema.ValidationError
	for _, cause := range err.Causes {
		causes = append(causes, deepestCause(cause))
	}
	return slices.MinFunc(causes, func(a, b *jsonschema.ValidationError) int {
		first, second := a.InstanceLocation, b.InstanceLocation
		return cmp.Or(len(second)-len(first), slices.Compare(first, second))
	})
}
