package editor

import (
	"sync"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/compose"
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
		return outline{edges: workspace.EdgesOf(compose.Files{}, root), usesLanguage: usesLanguage(source, root, set)}
	})
	return d
}
