package editor

import (
	"path"
	"path/filepath"
	"sync"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace"
)

// document is one text of an open file. Snapshots share it until the next edit.
type document struct {
	text []byte
	// realPath is the file's ID, or that of its target if the file is a link.
	realPath string
	// outline reads the text on first use.
	outline func() outline
}

// outline is what a file's own text tells, without its bases or its project.
type outline struct {
	edges []workspace.Edge
	// usesLanguage is set if the text has a key, a reference or a comment that only a config would have.
	usesLanguage bool
}

func newDocument(id, text string, set *catalog.Set) *document {
	d := &document{text: []byte(text), realPath: realPath(id)}
	d.outline = sync.OnceValue(func() outline {
		source, root := workspace.Outline(id, d.text)
		return outline{edges: workspace.BaseEdges(compose.Files{}, root), usesLanguage: usesLanguage(source, root, set)}
	})
	return d
}

// newSource returns the source of a file, with its text if that can be decoded.
func newSource(id, name string, data []byte) *tree.Source {
	folder := filepath.FromSlash(path.Dir(id))
	source := &tree.Source{Name: name, FindDir: func() string { return folder }}
	_, _ = tomlread.Decode(source, data) // Lint reports a wrong encoding.
	return source
}
