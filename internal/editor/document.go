package editor

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// document is one text of an open file. Snapshots share it until the next edit.
type document struct {
	text []byte
	// outline reads the text on first use.
	outline func() outline
}

// outline is what a file's own text tells, without its bases or its project.
type outline struct {
	edges []edge
	// usesLanguage is set if the text has a reference or a comment that only a config would have.
	usesLanguage bool
}

func newDocument(id, text string) *document {
	d := &document{text: []byte(text)}
	d.outline = sync.OnceValue(func() outline {
		source, root := parse(id, d.text)
		usesLanguage := slices.ContainsFunc(source.Directives, func(comment tree.Span) bool {
			return directive.MatchString(source.Slice(comment))
		})
		if !slices.Contains(ofOtherTools, path.Base(id)) {
			usesLanguage = usesLanguage || hasOwnReference(root, root)
		}
		return outline{edges: edgesOf(root), usesLanguage: usesLanguage}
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

// parse returns as much of a file's tree as can be read.
func parse(id string, data []byte) (*tree.Source, *tree.Node) {
	source := newSource(id, id, data)
	root, _ := tomlread.Recover(source) // Lint reports the mistakes.
	if root == nil {
		root = tree.NewInvalid()
	}
	return source, root
}

// ofOtherTools are the names of files that many tools keep their settings in, some with references that look like ours.
var ofOtherTools = []string{"pyproject.toml", "Cargo.toml", "pixi.toml"}

var directive = regexp.MustCompile(`#\s*regimen:`)

// hasOwnReference reports whether a string in n has a reference that no shell or other tool would write.
func hasOwnReference(n, root *tree.Node) bool {
	for _, reference := range strings.Split(n.Text(), "${")[1:] {
		if isOwnReference(reference, n, root) {
			return true
		}
	}
	return slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return hasOwnReference(item, root) })
}

// isOwnReference judges the text that follows a "${" in the string n.
func isOwnReference(reference string, n, root *tree.Node) bool {
	if strings.HasPrefix(reference, "calc:") || strings.HasPrefix(reference, "required:") {
		return true
	}
	start := root
	afterDots := strings.TrimLeft(reference, ".")
	if afterDots != reference {
		start = n
		for range len(reference) - len(afterDots) {
			if start.Parent != nil {
				start = start.Parent
			}
		}
	}
	segments, rest, err := tree.CutPath(afterDots, tree.IsPathByte)
	if err != nil || !strings.HasPrefix(rest, "}") {
		return false
	}
	// PATH = "${PATH}:bin" is for a shell.
	target := start.Find(segments)
	return target != nil && target != n
}
