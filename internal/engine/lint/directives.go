package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// directive returns the words that follow "regimen:NAME" in a comment, if it has that.
func directive(comment, name string) (words []string, ok bool) {
	for piece := range strings.SplitSeq(comment, "#") {
		fields := strings.Fields(strings.ReplaceAll(piece, ",", " "))
		if len(fields) > 0 && fields[0] == "regimen:"+name {
			words = append(words, fields[1:]...)
			ok = true
		}
	}
	return words, ok
}

// IsPartial reports whether a file has the comment "# regimen:partial".
func IsPartial(source *tree.Source) bool {
	return slices.ContainsFunc(source.Directives, func(comment tree.Span) bool {
		_, ok := directive(source.Slice(comment), "partial")
		return ok
	})
}

// Ignored reports whether p is a warning that a comment silences.
func Ignored(p *diag.Diagnostic) bool { return p.Warning && HasIgnoreComment(p) }

// HasIgnoreComment reports whether "# regimen:ignore CODE" is on the line of p, or on the one above.
func HasIgnoreComment(p *diag.Diagnostic) bool {
	if p.Source == nil || len(p.Source.Directives) == 0 {
		return false
	}
	line, _ := p.Source.Position(p.Span.Start)
	from := p.Source.Line(max(1, line-1)).Start
	to := p.Source.Line(line).End
	return slices.ContainsFunc(directivesBetween(p.Source, from, to), func(comment tree.Span) bool {
		codes, _ := directive(p.Source.Slice(comment), "ignore")
		return slices.Contains(codes, p.Code)
	})
}

// directivesBetween returns the directives of a source that start from one offset up to another.
func directivesBetween(source *tree.Source, from, to int32) []tree.Span {
	byStart := func(comment tree.Span, offset int32) int { return cmp.Compare(comment.Start, offset) }
	first, _ := slices.BinarySearchFunc(source.Directives, from, byStart)
	end, _ := slices.BinarySearchFunc(source.Directives, to, byStart)
	return source.Directives[first:end]
}
