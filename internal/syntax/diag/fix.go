package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Fix is a change of text that mends a problem. All its edits are in one file, and do not overlap.
type Fix struct {
	Message string
	Edits   []Edit
	// Safe marks a fix that may be made unasked: it mends an error of spelling or syntax, and nothing else can have been meant.
	Safe bool
}

// Edit replaces a span of a file.
type Edit struct {
	Source  *tree.Source
	Span    tree.Span
	NewText string
}

// Replace returns the fix that writes newText at each of the spans. It returns nil if the source is no file.
func Replace(source *tree.Source, newText string, spans ...tree.Span) *Fix {
	if source == nil || source.IsOverride {
		return nil
	}
	fix := &Fix{}
	for _, span := range spans {
		fix.Edits = append(fix.Edits, Edit{Source: source, Span: span, NewText: newText})
	}
	return fix.Titled("write " + newText)
}

// Titled sets the message of f, which may be nil, and returns f.
func (f *Fix) Titled(message string) *Fix {
	if f != nil {
		f.Message = wording.Printable(wording.Shorten(message))
	}
	return f
}

// SafeIf says whether f, which may be nil, is safe. It returns f.
func (f *Fix) SafeIf(isSafe bool) *Fix {
	if f != nil {
		f.Safe = isSafe
	}
	return f
}

// Apply returns text with the edits made. They must not overlap.
func Apply(text string, edits []Edit) string {
	byStart := func(a, b Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) }
	var edited strings.Builder
	var copied int32
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), byStart) {
		edited.WriteString(text[copied:edit.Span.Start])
		edited.WriteString(edit.NewText)
		copied = edit.Span.End
	}
	edited.WriteString(text[copied:])
	return edited.String()
}
