package manifest

import (
	"context"
	"fmt"
)

type notesKey struct{}

// WithNotes returns a context under which reading a manifest calls report with each thing that it had to assume,
// such as which field holds the sizes. A note is one line for a person to read, and starts with the file and the line.
// A dataset reads its file once, so only the call that reads it gets the notes, and only if the read succeeds.
func WithNotes(ctx context.Context, report func(note string)) context.Context {
	return context.WithValue(ctx, notesKey{}, report)
}

// notes holds what was assumed about one file, until the file has been read without a fault.
type notes struct {
	file  string
	lines []string
}

func (n *notes) add(line int, text string) {
	n.lines = append(n.lines, fmt.Sprintf("%s:%d: %s", n.file, line, text))
}

func (n *notes) reportTo(ctx context.Context) {
	report, _ := ctx.Value(notesKey{}).(func(string))
	if report == nil {
		return
	}
	for _, line := range n.lines {
		report(line)
	}
}
