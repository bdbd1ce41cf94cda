package tomlread

import (
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// place is how far down a node lies, for the limits.
type place struct{ depth, pathSize int }

func (p place) below(name string) place {
	return place{p.depth + 1, p.pathSize + len(name) + min(p.depth, 1)}
}

func (s *scanner) checkLimits(n *tree.Node, at place) *diag.Problem {
	switch {
	case at.depth > tree.MaxDepth && n.IsContainer():
		return diag.In(s.source, n.Origin.Key, diag.Limit, "%v", tree.ErrDeep)
	case at.pathSize > tree.MaxPathSize:
		return diag.In(s.source, n.Origin.Key, diag.Limit, "%v", tree.ErrLongPath)
	case s.values > tree.MaxValues+1:
		return diag.In(s.source, n.Origin.Key, diag.Limit, "%v", tree.ErrManyValues)
	}
	return nil
}

func (s *scanner) document() (*tree.Node, *diag.Problem) {
	root := s.node(tree.Table, tree.Span{})
	root.Form = tree.Header
	table, at := root, place{}
	for s.skipBlank(); !s.atEnd(); s.skipBlank() {
		var problem *diag.Problem
		if s.peek() == '[' {
			table, at, problem = s.header(root)
		} else {
			problem = s.keyValue(table, at, false)
		}
		if problem != nil {
			return nil, problem
		}
		if s.skipComment(); !s.atEnd() && !s.acceptNewline() {
			return nil, s.unexpected("the end of the line")
		}
	}
	return root, nil
}

// header reads [a.b] or [[a.b]], and returns the table that it opens.
func (s *scanner) header(root *tree.Node) (*tree.Node, place, *diag.Problem) {
	start, closer := s.pos, "]"
	if s.pos++; s.accept("[") {
		closer = "]]"
	}
	keys, problem := s.dottedKey()
	if problem != nil {
		return nil, place{}, problem
	}
	if !s.accept(closer) {
		return nil, place{}, s.unexpected(wording.Quote(closer))
	}
	span := tree.SpanOf(start, s.pos)
	table, at := root, place{}
	for i, k := range keys {
		last := i == len(keys)-1
		child := table.Get(k.name)
		switch {
		case child == nil && last && closer == "]]":
			child = s.add(table, k.name, tree.Array, tree.Header, span)
		case child == nil:
			child = s.add(table, k.name, tree.Table, tree.Implied, span)
		case child.Form == tree.Inline,
			last && closer == "]]" && child.Kind != tree.Array,
			last && closer == "]" && child.Form != tree.Implied:
			return nil, place{}, s.redefined(child, k.span)
		}
		table, at = child, at.below(k.name)
		if child.Kind == tree.Array {
			if last {
				s.add(child, "", tree.Table, tree.Header, span)
			}
			table, at.depth = child.Items[len(child.Items)-1], at.depth+1
		}
	}
	table.Form, table.Origin.Key, table.Origin.Value = tree.Header, span, span
	s.setTail(table, Tail{Offset: s.pos})
	return table, at, s.checkLimits(table, at)
}

func (s *scanner) add(parent *tree.Node, name string, kind tree.Kind, form tree.Form, span tree.Span) *tree.Node {
	n := s.node(kind, span)
	n.Key, n.Form = name, form
	if parent.Items == nil {
		parent.Items = make([]*tree.Node, 0, 4)
	}
	parent.Add(n)
	return n
}

func (s *scanner) redefined(first *tree.Node, again tree.Span) *diag.Problem {
	line, _ := s.source.Position(first.Origin.Key.Start)
	problem := diag.In(s.source, again, diag.DuplicateKey, "%s is already defined, on line %d", first.Path(), line)
	problem.Path = first.Path()
	return problem
}

// keyValue reads a.b = value into table.
func (s *scanner) keyValue(table *tree.Node, at place, inBraces bool) *diag.Problem {
	start := s.pos
	keys, problem := s.dottedKey()
	if problem != nil {
		return problem
	}
	if !s.accept("=") {
		problem := s.unexpected(`"=" after the key`)
		return problem.WithHint(cmp.Or(problem.Hint, separatorHint(s.peek())))
	}
	n := table
	for i, k := range keys {
		child := n.Get(k.name)
		if child == nil {
			child = s.add(n, k.name, tree.Table, tree.Dotted, k.span)
		} else if i == len(keys)-1 || child.Form == tree.Inline || child.Form == tree.Header {
			return s.redefined(child, k.span)
		}
		child.Form = tree.Dotted
		n, at = child, at.below(k.name)
	}
	if problem := s.checkLimits(n.Parent, place{at.depth - 1, 0}); problem != nil {
		return problem
	}
	starts := s.keyStarts(keys)
	s.skipSpace()
	if problem := s.value(n, at); problem != nil {
		return problem
	}
	if len(starts) > 0 && !inBraces {
		start = len(strings.TrimRight(s.text[:start], " \t"))
	}
	for i := len(starts) - 1; i >= 0; i-- {
		n = n.Parent
		s.setTail(n, Tail{Offset: s.pos, Prefix: s.text[start:starts[i]], InBraces: inBraces})
	}
	return nil
}

// keyStarts copies what the tails need, since reading the value reuses the keys' buffer.
func (s *scanner) keyStarts(keys []key) (starts []int32) {
	if s.tails != nil {
		for _, k := range keys {
			starts = append(starts, k.span.Start)
		}
	}
	return starts
}

func (s *scanner) setTail(table *tree.Node, tail Tail) {
	if s.tails != nil {
		s.tails[table] = tail
	}
}

// value reads the value of n.
func (s *scanner) value(n *tree.Node, at place) (problem *diag.Problem) {
	start := s.pos
	n.Form = tree.Inline
	switch s.peek() {
	case '[':
		n.Kind = tree.Array
		problem = s.items(n, at, "]")
	case '{':
		n.Kind = tree.Table
		s.setTail(n, Tail{Offset: start + 1, InBraces: true, Empty: true})
		problem = s.items(n, at, "}")
	default:
		n.Kind = tree.Invalid
		if problem = cmp.Or(s.checkLimits(n, at), s.skipScalar()); problem == nil {
			s.scalars = append(s.scalars, n)
		}
	}
	n.Origin.Value = tree.SpanOf(start, s.pos)
	if n.Parent != nil && n.Parent.Kind == tree.Array {
		n.Origin.Key = n.Origin.Value
	}
	if problem != nil && problem.Path == "" && problem.Code == diag.Syntax {
		problem.Path = n.Path()
	}
	return problem
}

// items reads an array or an inline table, from its opening bracket to its closer.
func (s *scanner) items(n *tree.Node, at place, closer string) *diag.Problem {
	if problem := s.checkLimits(n, at); problem != nil {
		return problem
	}
	opening := tree.SpanOf(s.pos, s.pos+1)
	s.pos++
	for separated := true; ; separated = s.accept(",") {
		s.skipBlank()
		var problem *diag.Problem
		switch {
		case s.accept(closer):
			return nil
		case s.atEnd():
			return diag.In(s.source, opening, diag.Syntax, "this %q is never closed", s.source.Slice(opening))
		case !separated:
			return s.unexpected(`"," or ` + wording.Quote(closer))
		case n.Kind == tree.Table:
			problem = s.keyValue(n, at, true)
		default:
			item := s.add(n, "", tree.Invalid, tree.Inline, tree.SpanOf(s.pos, s.pos+1))
			problem = s.value(item, place{at.depth + 1, at.pathSize})
		}
		if problem != nil {
			return problem
		}
		s.skipBlank()
	}
}
