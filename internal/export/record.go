package export

import (
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file writes a record: a config in one file with its references kept, so that an override of it reaches what depends on that key.

// Record returns the config as a record. Its top file is top.
//
// A program may take any text for a path, which starts at the folder of the file that had it. So comments say what those folders were.
func (v *Value) Record(top *tree.Source, style Style) []byte {
	if top.FS != nil {
		return v.asWritten().TOML(style)
	}
	w := tomlWriter{Style: style, folder: top.DirAt(0)}
	w.table(v.asWritten(), "", "")
	if !w.needsFolders {
		return w.Bytes()
	}
	return append([]byte(tree.FolderComment(top.DirAt(0))), w.Bytes()...)
}

// written is the text of a string with references.
type written string

// asWritten returns v with the text of each reference in place of its value.
func (v *Value) asWritten() *Value {
	n := v.Node
	own := *v
	own.block, own.Items = nil, nil
	switch {
	case n.Ref != nil && !n.IsDefault:
		own.Kind, own.Scalar = tree.String, written(n.Ref.Written)
	case n.IsContainer():
		for _, item := range v.Items {
			// A parameter that a reference has made null is at its default, and may not stay there.
			if null := n.Get(item.Key); null != nil && item.Node.IsDefault && null.Ref != nil && null.Ref.Written != "${null}" {
				item = &Value{Key: item.Key, Node: null}
			}
			own.Items = append(own.Items, item.asWritten())
		}
	case n.Referenced || n.Parent != nil && n.Parent.Kind == tree.Array && n.Parent.Referenced:
		own.Scalar = n.Value // A reference would pass on an absolute path, or a float for an integer.
	}
	return &own
}

// noteFolder writes a comment before a line whose value v may be a path that starts at another folder than those before it.
func (w *tomlWriter) noteFolder(v *Value) {
	if w.folder == "" {
		return
	}
	if folder := v.startFolder(); folder != "" {
		w.needsFolders = true
		if folder != w.folder {
			w.folder = folder
			w.WriteString(tree.FolderComment(folder))
		}
	}
	w.needsFolders = w.needsFolders || v.holdsPath() // A fingerprint counts it from the top file's folder.
}

// startFolder returns where the first text in v would start as a path, or "" if there is no such text.
func (v *Value) startFolder() string {
	for _, item := range v.Items {
		if folder := item.startFolder(); folder != "" {
			return folder
		}
	}
	n := v.Node
	text, isText := v.Scalar.(string)
	if reference, isReference := v.Scalar.(written); isReference {
		// Any other reference passes on the start of its target, or cannot be a path.
		text, isText = string(reference), !n.IsAlias() && (n.Kind == tree.String || n.Kind == tree.Array || n.Kind == tree.Table)
	}
	if !isText || n.IsMarker() || tree.IsRooted(text) {
		return ""
	}
	return typed.FolderOf(n)
}

// mixesFolders reports whether the items of an array start at different folders, and so need a line each.
func (v *Value) mixesFolders() bool {
	for _, item := range v.Items {
		if folder := item.startFolder(); folder != "" && folder != v.startFolder() {
			return true
		}
	}
	return false
}

func (v *Value) holdsPath() bool {
	for _, item := range v.Items {
		if item.holdsPath() {
			return true
		}
	}
	return v.isPath
}

func (s Style) spell(text written, v *Value) string {
	if text == "${job:trial}" {
		return tree.Literal(v.Node.Value)
	}
	return wording.Quote(s.pinned(string(text), v))
}
