package plainschema

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// document is one file of a schema.
type document struct {
	source *tree.Source
	value  any
}

func readDocument(files compose.Files, name string) (*document, *diag.Diagnostic) {
	source := &tree.Source{Name: name, FS: files.FS, FindDir: func() string { return filepath.Dir(files.ID(name)) }}
	data, err := files.Read(name)
	if err != nil {
		problem := diag.In(source, tree.Span{}, diag.Unreadable, "cannot read the schema: %s", wording.Printable(err.Error()))
		problem.Err = err
		return nil, problem
	}
	if len(data) > tree.MaxFileSize {
		return nil, diag.In(source, tree.Span{}, diag.Limit, "the schema is larger than the limit of 16 MiB")
	}
	source.Text = strings.TrimPrefix(string(data), "\uFEFF")
	text := strictJSON(source.Text)
	read := &document{source: source}
	// Unmarshal says where a mistake is, but only a decoder keeps numbers exact.
	err = json.Unmarshal([]byte(text), new(json.RawMessage))
	if err == nil {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&read.value)
	}
	if err == nil {
		return read, nil
	}
	var span tree.Span
	if mistake, ok := errors.AsType[*json.SyntaxError](err); ok {
		span = tree.SpanOf(max(int(mistake.Offset)-1, 0), int(mistake.Offset))
	}
	return nil, diag.In(source, span, diag.Syntax, "the schema is not JSON: %s", wording.Printable(err.Error()))
}

func isKnownDraft(address string) bool {
	return regexp.MustCompile(`^https?://json-schema\.org/(draft-0[67]/|draft/(2019-09|2020-12)/)?schema#?$`).MatchString(address)
}

// isOldDraft reports whether the document is of draft 6 or 7, in which a reference hides the keywords beside it.
func (d *document) isOldDraft() bool {
	address, _ := d.root().child("$schema").value.(string)
	return strings.Contains(address, "/draft-0")
}

// nameOf returns the name of the file that a reference in the document leads to.
// A relative path starts at the document's folder, even if the document has an "$id".
func (d *document) nameOf(reference *url.URL) (name string, isLocal bool) {
	file := *reference
	file.Fragment = ""
	id, _ := d.root().child("$id").value.(string)
	switch {
	case file.String() == "" || file.String() == strings.TrimSuffix(id, "#"):
		return d.source.Name, true
	case file.Scheme != "" || file.Host != "" || strings.HasPrefix(filepath.ToSlash(file.Path), "/"):
		return "", false
	}
	return filepath.ToSlash(filepath.Join(filepath.Dir(d.source.Name), file.Path)), true
}

// find returns the place that a JSON pointer leads to.
func (d *document) find(pointer string) (at place, exists bool) {
	at = d.root()
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for _, segment := range strings.Split(pointer, "/")[1:] {
		at = at.child(unescape.Replace(segment))
	}
	return at, at.value != nil
}

func (d *document) root() place {
	return place{document: d, value: d.value}
}

// place is a value of a document, and the way to it.
type place struct {
	document *document
	parent   *place
	path     []string
	value    any
}

// child returns a member of an object or an item of an array. Its value is nil if there is none.
func (at place) child(segment string) place {
	child := place{document: at.document, parent: &at, path: append(slices.Clip(at.path), segment)}
	switch value := at.value.(type) {
	case map[string]any:
		child.value = value[segment]
	case []any:
		if index, ok := tree.ParseIndex(segment); ok && index < len(value) {
			child.value = value[index]
		}
	}
	return child
}

func (at place) children() (children []place) {
	switch value := at.value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			children = append(children, at.child(key))
		}
	case []any:
		for index := range value {
			children = append(children, at.child(strconv.Itoa(index)))
		}
	}
	return children
}

func (at place) key() string {
	return at.path[len(at.path)-1]
}

// pointer returns the place as a reference spells it, such as #/properties/lr.
func (at place) pointer() string {
	segments := []string{"#"}
	for _, segment := range at.path {
		segments = append(segments, strings.ReplaceAll(strings.ReplaceAll(segment, "~", "~0"), "/", "~1"))
	}
	return strings.Join(segments, "/")
}
