package plainschema

import (
	"encoding/json"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

var errNotLoaded = errors.New("not loaded")

// loader is the library's only way to a schema's text, and reads nothing but local files.
type loader struct {
	files compose.Files
	// topName is the top schema's name as it is shown, and topPath is the path of its URL.
	topName, topPath string
	// sources are the files that were asked for, starting with the top schema.
	sources []*tree.Source
	// problem says why a local file could not be used.
	problem *diag.Problem
}

// newLoader returns a loader for the named schema, and the URL by which the library must ask for that schema.
func newLoader(files compose.Files, name string) (*loader, string) {
	topPath := path.Join("/", filepath.ToSlash(files.ID(name)))
	address := url.URL{Scheme: "file", Path: topPath}
	return &loader{files: files, topName: name, topPath: topPath}, address.String()
}

// nameOf returns the name of the file at a URL, starting where the top schema's name does.
func (l *loader) nameOf(address string) (name string, isLocal bool) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" {
		return "", false
	}
	if parsed.Path == l.topPath {
		return l.topName, true
	}
	relative, err := filepath.Rel(path.Dir(l.topPath), parsed.Path)
	return filepath.ToSlash(filepath.Join(filepath.Dir(l.topName), relative)), err == nil
}

// Load implements [jsonschema.URLLoader].
func (l *loader) Load(address string) (any, error) {
	name, isLocal := l.nameOf(address)
	if !isLocal {
		return nil, errNotLoaded
	}
	data, err := compose.ReadFile(l.files.FS, name)
	source := &tree.Source{Name: name, FS: l.files.FS, FindDir: func() string { return filepath.Dir(l.files.ID(name)) }}
	l.sources = append(l.sources, source)
	var document any
	switch {
	case err != nil:
		l.problem = diag.In(source, tree.Span{}, diag.Unreadable, "cannot read the schema: %s", wording.Printable(err.Error()))
		l.problem.Err = err
	case len(data) > tree.MaxFileSize:
		l.problem = diag.In(source, tree.Span{}, diag.Limit, "the schema is larger than the limit of 16 MiB")
	default:
		source.Text = strings.TrimPrefix(string(data), "\uFEFF")
		document, l.problem = decode(source)
	}
	if l.problem != nil {
		return nil, errNotLoaded
	}
	return document, nil
}

// sourceAt returns the file at a URL, or else the top schema.
func (l *loader) sourceAt(address string) *tree.Source {
	name, _ := l.nameOf(address)
	for _, source := range l.sources {
		if source.Name == name {
			return source
		}
	}
	return l.sources[0]
}

// atMention returns a problem at the first place that spells a reference, or else at the start of the top schema.
// The library's errors name the target of a reference, and not the place that has it.
func (l *loader) atMention(reference, code, format string, args ...any) *diag.Problem {
	for _, source := range l.sources {
		for _, ending := range []string{`"`, "#"} {
			if start := strings.Index(source.Text, reference+ending); start >= 0 {
				return diag.In(source, tree.SpanOf(start, start+len(reference)), code, format, args...)
			}
		}
	}
	return diag.In(l.sources[0], tree.Span{}, code, format, args...)
}

func decode(source *tree.Source) (any, *diag.Problem) {
	text := strictJSON(source.Text)
	// Unmarshal says where a mistake is. The library's decoder keeps numbers exact.
	var document any
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if err == nil {
		document, err = jsonschema.UnmarshalJSON(strings.NewReader(text))
	}
	if err == nil {
		return document, nil
	}
	var span tree.Span
	if mistake, ok := errors.AsType[*json.SyntaxError](err); ok {
		span = tree.SpanOf(max(int(mistake.Offset)-1, 0), int(mistake.Offset))
	}
	return nil, diag.In(source, span, diag.Syntax, "the schema is not JSON: %s", wording.Printable(err.Error()))
}

// strictJSON replaces the words Infinity and NaN, which Python writes for such defaults although JSON lacks them.
// Each replacement is as long as its word, so that positions in the text stay true.
func strictJSON(text string) string {
	stringOrWord := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|Infinity|NaN`)
	return stringOrWord.ReplaceAllStringFunc(text, func(match string) string {
		switch match {
		case "Infinity":
			return "1e999   "
		case "NaN":
			return `"?"`
		}
		return match
	})
}

// locate returns the span of the value at a path in a JSON text, or of the last value that the path reaches.
func locate(text string, segments []string) tree.Span {
	text = strictJSON(text)
	span := tree.SpanOf(0, len(text))
	for _, segment := range segments {
		decoder := json.NewDecoder(strings.NewReader(text[span.Start:span.End]))
		opening, _ := decoder.Token() // The text has been decoded before, so it has no mistake.
		for index := 0; decoder.More(); index++ {
			var key json.Token = strconv.Itoa(index)
			if opening == json.Delim('{') {
				key, _ = decoder.Token()
			}
			var value json.RawMessage
			if decoder.Decode(&value) != nil {
				return span
			}
			if key == segment {
				end := int(span.Start) + int(decoder.InputOffset())
				span = tree.SpanOf(end-len(value), end)
				break
			}
		}
	}
	return span
}
