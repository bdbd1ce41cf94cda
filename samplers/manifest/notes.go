package manifest

import (
	"context"
	"fmt"
)

type notesKey struct{}

// WithNotes returns a context under which reading a manifest calls report with each thing that it had to assume,
// such as which field holds the sizes. A note is one line for a person to read, and starts with the file and the line.
// Where several files give the same kind of note, the first file's note says how many others do.
// A dataset reads its files once, so only the call that reads them gets the notes, and only if the read succeeds.
func WithNotes(ctx context.Context, report func(note string)) context.Context {
	return context.WithValue(ctx, notesKey{}, report)
}

// notes holds what was assumed about the shards, until all have been read without a fault.
// Only the first shard that has a kind of note gets such notes. The later ones are counted.
type notes struct {
	list   []*note
	byKind map[string]*note // the first note of each kind
}

type note struct {
	file, text string
	// others is the number of later shards with this kind of note, and lastFile and lastLine are the place in the last of them.
	others   int
	lastFile string
	lastLine int
}

func (n *notes) add(file string, line int, kind, text string) {
	first := n.byKind[kind]
	if first != nil && first.file != file {
		if first.lastFile != file {
			first.others++
			first.lastFile = file
			first.lastLine = line
		}
		return
	}
	added := &note{file: file, text: fmt.Sprintf("%s:%d: %s", file, line, text)}
	n.list = append(n.list, added)
	if first == nil {
		n.byKind[kind] = added
	}
}

func (n *note) String() string {
	switch n.others {
	case 0:
		return n.text
	case 1:
		return fmt.Sprintf("%s (likewise at %s:%d)", n.text, n.lastFile, n.lastLine)
	}
	return fmt.Sprintf("%s (likewise in %d more files, up to %s:%d)", n.text, n.others, n.lastFile, n.lastLine)
}

func (n *notes) reportTo(ctx context.Context) {
	report, _ := ctx.Value(notesKey{}).(func(string))
	if report == nil {
		return
	}
	for _, note := range n.list {
		report(note.String())
	}
}
