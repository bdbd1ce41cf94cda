package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Report merges the diagnostics of one or more configs. A mistake in a base that
// many configs extend is shown once. The zero value is an empty report.
type Report struct {
	merged    List
	byID      map[mistakeID]*Diagnostic
	fileOrder map[string]int
}

// mistakeID leaves out the path of the enclosing table, which depends on where a file is extended.
type mistakeID struct {
	file               string
	span               tree.Span
	code, key, message string
}

// Reported returns the diagnostics of one config, whose top file is top, as they are shown.
func Reported(top *tree.Source, problems List) List {
	var report Report
	report.Add(top, problems)
	return report.List()
}

// Error returns the diagnostics of one config as an error, which is a [List], or nil if there are none.
func Error(top *tree.Source, problems ...*Diagnostic) error {
	if len(problems) == 0 {
		return nil
	}
	return Reported(top, problems)
}

// Add adds the diagnostics of the config whose top file is top.
func (r *Report) Add(top *tree.Source, problems List) {
	if r.byID == nil {
		r.byID = map[mistakeID]*Diagnostic{}
		r.fileOrder = map[string]int{}
	}
	for _, p := range problems.distinct() {
		shown := r.merge(p, top)
		isInherited := p.Source != nil && p.Source != top && !p.Source.IsOverride && !p.Source.IsSettings
		if last := len(shown.Heirs) - 1; isInherited && (last < 0 || shown.Heirs[last] != top.Name) {
			shown.Heirs = append(shown.Heirs, top.Name)
		}
	}
}

// merge returns the report's own copy of p, which is new unless another config had the same mistake.
func (r *Report) merge(p *Diagnostic, top *tree.Source) *Diagnostic {
	source := cmp.Or(p.Source, top) // A value that a program supplied is shown at the top of the config.
	lastKey := p.Path[strings.LastIndex(p.Path, ".")+1:]
	id := mistakeID{file: source.ID(), span: p.Span, code: p.Code, key: lastKey, message: p.Message}
	if known := r.byID[id]; known != nil {
		return known
	}
	if _, seen := r.fileOrder[id.file]; !seen {
		r.fileOrder[id.file] = len(r.fileOrder)
	}
	shown := *p
	shown.Source, shown.Top, shown.At = source, top, firstLineOf(source, p.Span)
	if p.Fix != nil && slices.ContainsFunc(p.Fix.Edits, func(e Edit) bool { return e.Source.IsNotTOML }) {
		shown.Fix = nil // Every fix writes TOML.
	}
	shown.fileOrder = r.fileOrder[id.file]
	r.byID[id] = &shown
	return r.merged.Add(&shown)
}

// firstLineOf cuts a span of several lines at the end of its first, and gives an empty one a column to underline.
func firstLineOf(source *tree.Source, span tree.Span) Place {
	line, _ := source.Position(span.Start)
	span.End = max(span.Start, min(span.End, source.Line(line).End))
	place := PlaceOf(source, span)
	place.EndColumn = max(place.EndColumn, place.Column+1)
	return place
}

// List returns all that was added, by file and then by position. It is never nil, so that its JSON is an array.
func (r *Report) List() List {
	slices.SortStableFunc(r.merged, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.fileOrder, b.fileOrder), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	return append(List{}, r.merged...)
}
