package lint

import (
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
			words, ok = append(words, fields[1:]...), true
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

// Ignored reports whether "# regimen:ignore CODE", on a warning's line or the one above, silences it.
func Ignored(p *diag.Problem) bool {
	if !p.Warning || p.Source == nil || len(p.Source.Directives) == 0 {
		return false
	}
	line, _ := p.Source.Position(p.Span.Start)
	from, to := p.Source.Line(max(1, line-1)).Start, p.Source.Line(line).End
	comments := p.Source.Directives
	i, _ := slices.BinarySearchFunc(comments, from, func(comment tree.Span, offset int32) int { return int(comment.Start - offset) })
	for ; i < len(comments) && comments[i].Start < to; i++ {
		if codes, _ := directive(p.Source.Slice(comments[i]), "ignore"); slices.Contains(codes, p.Code) {
			return true
		}
	}
	return false
}
