package workspace

import (
	"path/filepath"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace/project"
)

// Edge says that one file takes part in another, its direct heir.
type Edge struct {
	heir, base string // by ID
	mount      []string
	// isGroup is set if the base is the folder of a group. Each file in that is then a part of the heir.
	isGroup bool
}

// Outline returns as much of a file's own tree as can be read, without its bases.
func Outline(id string, data []byte) (*tree.Source, *tree.Node) {
	source := &tree.Source{Name: id, FindDir: func() string { return filepath.Dir(filepath.FromSlash(id)) }}
	_, _ = tomlread.Decode(source, data) // Lint reports a wrong encoding, and the mistakes of syntax.
	root, _ := tomlread.Recover(source)
	if root == nil {
		root = tree.NewInvalid()
	}
	return source, root
}

// EdgesOf returns an edge for each file that an "@extends" in an outline names, and for each of its groups.
func EdgesOf(files compose.Files, root *tree.Node) []Edge {
	edges := baseEdges(files, root)
	for _, naming := range compose.NamingsIn(root, nil) {
		edges = append(edges, Edge{heir: naming.Choice.Origin.Source.ID(), base: naming.Folder(files), isGroup: true})
	}
	return edges
}

func baseEdges(files compose.Files, n *tree.Node) (edges []Edge) {
	for _, name := range baseNames(n.Get(tree.ExtendsKey)) {
		source := name.Origin.Source
		file := name.Text()
		if file == "" {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(source.Dir(), file)
		}
		edges = append(edges, Edge{heir: source.ID(), base: files.ID(file), mount: n.Segments()})
	}
	for _, item := range n.Items {
		if item.IsContainer() {
			edges = append(edges, baseEdges(files, item)...)
		}
	}
	return edges
}

// OverlayEdges returns an edge for each overlay that a project, which may be nil, lays over a file.
func OverlayEdges(files compose.Files, p *project.Project, id string) (edges []Edge) {
	if p == nil {
		return nil
	}
	for _, entry := range p.PlainEntries(id) {
		if entry.Overlay != nil {
			edges = append(edges, Edge{heir: id, base: files.ID(entry.Overlay.Top.Name)})
		}
	}
	return edges
}

// baseNames returns the values that name files in an "@extends", which may be nil.
func baseNames(extends *tree.Node) []*tree.Node {
	if extends != nil && extends.Kind == tree.Table {
		extends = extends.Get("only")
	}
	switch {
	case extends == nil:
		return nil
	case extends.Kind == tree.Array:
		return extends.Items
	}
	return []*tree.Node{extends}
}
