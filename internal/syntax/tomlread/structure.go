package tomlread

import (
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// place is how far down a node lies, which the limits of a config bound.
type place struct {
	depth    int // the number of tables and arrays above the node
	pathSize int // the bytes of its dotted key path
}

// below returns the place of a key in the table at p.
func (p place) below(name string) place {
	pathSize := p.pathSize + len(name)
	if p.depth > 0 {
		pathSize += len(".")
	}
	return place{depth: p.depth + 1, pathSize: pathSize}
}

// item returns the place of an item in the array at p.
func (p place) item() place { return place{depth: p.depth + 1, pathSize: p.pathSize} }

func (s *scanner) checkLimits(n *tree.Node, at place) *diag.Diagnostic {
	switch {
	case at.depth > tree.MaxDepth && n.IsContainer():
		return diag.In(s.source, n.Origin.Key, diag.Limit, "%v", tree.ErrDeep)
	case at.pathSize > tree.MaxPathSize:
		return diag.In(s.source, n.Origin.Key, diag.Limit, "%v", tree.ErrLongPath)
	case s.values > tree.MaxValues+1: // The root is a node, but does not count as a value.
		return diag.In(s.source, n.Origin.Key, diag.Limit, "%v", tree.ErrManyValues)
	}
	return nil
}

// document reads a whole file, a statement at a time.
func (s *scanner) document() *tree.Node {
	root := s.node(tree.Table, tree.Span{})
	root.Form = tree.Header
	s.table = root
	for !s.stopped {
		s.skipBlank()
		s.focus = focus{InKey, s.table, s.pos}
		if s.atEnd() {
			break
		}
		problem := s.readStatement(root)
		hasReachedCursor := s.stopsAtEnd && s.atEnd()
		if problem != nil && !hasReachedCursor {
			s.recoverFrom(problem)
		}
		if s.atEnd() {
			break
		}
	}
	return root
}

// readStatement reads a header or a key with its value, up to the end of the line.
func (s *scanner) readStatement(root *tree.Node) (problem *diag.Diagnostic) {
	s.statement = statement{start: s.pos, firstScalar: len(s.scalars)}
	if s.peek() == '[' {
		problem = s.header(root)
	} else {
		problem = s.keyValue(s.table, s.at, false)
	}
	if problem != nil {
		s.checkForHeader(root, problem)
		return problem
	}
	s.skipComment()
	if s.atLineEnd() {
		return nil
	}
	if value := s.statement.value; value != nil {
		s.distrust(value)
	}
	if strings.Contains(s.restOfLine(s.pos), "=") {
		s.addGap(s.table)
	}
	return s.adviseOnRest(s.unexpected("the end of the line"), s.statement.value)
}

// add makes a node and appends it to parent.
func (s *scanner) add(parent *tree.Node, name string, kind tree.Kind, form tree.Form, span tree.Span) *tree.Node {
	n := s.node(kind, span)
	n.Key = name
	n.Form = form
	if parent.Items == nil {
		parent.Items = make([]*tree.Node, 0, 4)
	}
	parent.Add(n)
	return n
}

func (s *scanner) redefined(first *tree.Node, again tree.Span) *diag.Diagnostic {
	line, _ := s.source.Position(first.Origin.Key.Start)
	problem := diag.In(s.source, again, diag.DuplicateKey, "%s is already defined, on line %d", first.Path(), line)
	problem.Path = first.Path()
	return problem.WithRelated(first, "it is first defined here")
}

// keyValue reads a.b = value into table.
func (s *scanner) keyValue(table *tree.Node, at place, inBraces bool) *diag.Diagnostic {
	start := s.pos
	keys, problem := s.dottedKey()
	if problem == nil && !s.accept("=") {
		problem = s.unexpected(`"=" after the key`)
		s.adviseOnSeparator(problem, keys[len(keys)-1], inBraces)
	}
	if problem != nil {
		s.loseKey(table, at, start)
		return problem
	}
	n := table
	for i, k := range keys {
		last := i == len(keys)-1
		child := s.defined(n, k.name)
		switch {
		case child == nil:
			// The node of the last key starts as a table too. Reading its value sets its real kind.
			child = s.add(n, k.name, tree.Table, tree.Dotted, k.span)
		case last, child.Form == tree.Inline, child.Form == tree.Header:
			// A key is set only once, and a dotted key cannot add to what a value or a header has defined.
			s.distrust(child)
			return s.redefined(child, k.span)
		}
		s.noteKey(child, k)
		child.Form = tree.Dotted
		n = child
		at = at.below(k.name)
	}
	// This checks the depth of the tables that the dots made. The length of the path is checked with the value.
	if problem := s.checkLimits(n.Parent, place{depth: at.depth - 1}); problem != nil {
		return problem
	}
	s.skipSpace()
	if !inBraces {
		s.statement.value = n
	}
	if problem := s.value(n, at); problem != nil {
		return problem
	}
	if s.layout != nil {
		s.moveTails(n, start, len(keys), inBraces)
	}
	return nil
}

// value reads the value of n.
func (s *scanner) value(n *tree.Node, at place) (problem *diag.Diagnostic) {
	start := s.pos
	n.Form = tree.Inline
	s.focus = focus{InValue, n, start}
	switch s.peek() {
	case '[':
		n.Kind = tree.Array
		problem = s.items(n, at, "]")
	case '{':
		n.Kind = tree.Table
		s.setTail(n, Tail{Offset: start + 1, InBraces: true, Empty: true})
		problem = s.items(n, at, "}")
	default:
		n.Kind = tree.Invalid // It stays so until the scalars are decoded.
		pastLimit := s.checkLimits(n, at)
		malformed := s.skipScalar()
		problem = cmp.Or(pastLimit, malformed)
		if problem == nil {
			s.scalars = append(s.scalars, n)
		}
	}
	n.Origin.Value = tree.SpanOf(start, s.pos)
	if n.Parent != nil && n.Parent.Kind == tree.Array {
		n.Origin.Key = n.Origin.Value
	}
	if problem != nil && n.IsContainer() {
		s.addGap(n)
	}
	if problem != nil && problem.Path == "" && problem.Code == diag.Syntax {
		problem.Path = n.Path()
	}
	return problem
}

// items reads an array or an inline table, from its opening bracket to its closer.
func (s *scanner) items(n *tree.Node, at place, closer string) *diag.Diagnostic {
	if problem := s.checkLimits(n, at); problem != nil {
		return problem
	}
	opening := s.pos
	s.pos++
	separated := true // The first item needs no comma before it.
	for {
		s.skipBlank()
		if separated && s.stopsAtEnd {
			s.focusOnItem(n)
		}
		var problem *diag.Diagnostic
		switch {
		case s.accept(closer):
			return nil
		case s.atEnd():
			return s.neverClosed(opening)
		case !separated:
			return s.adviseOnComment(s.unexpected(`"," or ` + wording.Quote(closer)))
		case n.Kind == tree.Table:
			problem = s.keyValue(n, at, true)
		default:
			item := s.add(n, "", tree.Invalid, tree.Inline, tree.SpanOf(s.pos, s.pos+1))
			problem = s.value(item, at.item())
		}
		if problem != nil {
			return problem
		}
		s.skipBlank()
		separated = s.accept(",")
	}
}

// neverClosed returns the problem of the bracket or brace at opening.
func (s *scanner) neverClosed(opening int) *diag.Diagnostic {
	span := tree.SpanOf(opening, opening+1)
	return diag.In(s.source, span, diag.Syntax, "this %q is never closed", s.source.Slice(span))
}
