package tomlread

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file lets the scanner go on after a syntax error, and marks in the tree what the error has taken.

// mostProblems bounds the work on a file that is not TOML at all.
const mostProblems = 100

// statement is a header, or a key with its value, as far as it has been read.
type statement struct {
	start int
	// firstScalar is the position, among the scanner's scalars, of the first one in the statement.
	firstScalar int
	// value is nil in a header, and until the "=" has been passed.
	value *tree.Node
}

// report records a problem. It stops the scanner at a limit.
func (s *scanner) report(problem *diag.Diagnostic) {
	switch {
	case s.stopped:
	case len(s.problems) == mostProblems:
		s.problems.Add(diag.In(s.source, problem.Span, diag.Limit,
			"the file has more than %d syntax errors, so nothing else in it is checked", mostProblems))
		s.stopped = true
	default:
		s.problems.Add(problem)
		s.stopped = problem.Code == diag.Limit
	}
}

// recoverFrom reports the one problem of the statement in hand, and moves to the end of that statement.
func (s *scanner) recoverFrom(problem *diag.Diagnostic) {
	if problem.Code == diag.Limit {
		s.report(problem)
		return
	}
	broken := s.statement
	end := endOfBroken(s.text, broken.start, problem.Span)
	if end < s.pos {
		problem = s.takeBack(problem, end)
	}
	// In `name = two words` the scanner stumbles over the second word, but the first is the mistake.
	own := s.scalars[broken.firstScalar:]
	s.scalars = s.scalars[:broken.firstScalar]
	if bad := s.decodeScalars(own, 1); len(bad) > 0 {
		problem = bad[0]
	}
	s.report(problem)

	if hidesStatement(s.text[broken.start:end]) {
		s.addGap(s.table)
	}
	s.source.Unread = append(s.source.Unread, tree.SpanOf(broken.start, end))
	s.pos = end
}

// takeBack undoes the reading of all text from end on, into which a bracket or a string that is never closed has led the
// scanner. It returns the problem to report, which is that bracket and not what the scanner stumbled over later.
func (s *scanner) takeBack(problem *diag.Diagnostic, end int) *diag.Diagnostic {
	isBeyond := func(span tree.Span) bool { return int(span.Start) >= end }
	for len(s.scalars) > s.statement.firstScalar && isBeyond(s.scalars[len(s.scalars)-1].Origin.Value) {
		s.scalars = s.scalars[:len(s.scalars)-1]
	}
	s.source.Directives = slices.DeleteFunc(s.source.Directives, isBeyond)
	value := s.statement.value
	if value == nil {
		return problem
	}
	dropItemsFrom(value, end)
	if !value.IsContainer() || !isBeyond(problem.Span) {
		problem.Span.End = max(problem.Span.Start, min(problem.Span.End, int32(end)))
		return problem
	}
	s.addGap(value)
	unclosed := s.neverClosed(int(value.Origin.Value.Start))
	unclosed.Path = value.Path()
	return unclosed
}

// dropItemsFrom removes all that was read into n from the offset end on.
func dropItemsFrom(n *tree.Node, end int) {
	n.Origin.Value.End = min(n.Origin.Value.End, int32(end))
	n.RemoveFunc(func(item *tree.Node) bool { return int(item.Origin.Key.Start) >= end })
	for _, item := range n.Items {
		dropItemsFrom(item, end)
	}
}

// addGap marks that a table or an array may lack any item.
func (s *scanner) addGap(container *tree.Node) { s.addGapFor(container, "") }

// addGapFor marks that a table may lack any key that starts with prefix, which may have been typed only so far.
func (s *scanner) addGapFor(table *tree.Node, prefix string) {
	if table.Gap(prefix) == nil {
		s.add(table, tree.GapKey(prefix), tree.Invalid, tree.Lost, s.lostSpan())
	}
}

// lostSpan is the origin of a lost node. It lies in the broken statement, about which nothing more is reported.
func (s *scanner) lostSpan() tree.Span { return tree.SpanOf(s.statement.start, s.statement.start) }

// distrust marks a value that is set twice, or that other text follows. Nothing tells what was meant.
func (s *scanner) distrust(n *tree.Node) {
	switch {
	case n.Kind == tree.Array && n.Form == tree.Header:
		s.addGap(n.Items[len(n.Items)-1])
	case n.IsContainer():
		s.addGap(n)
	default:
		s.distrusted = append(s.distrusted, n)
	}
}

// loseKey marks the key that the text at start seems to set below table, where no value for it could be read.
func (s *scanner) loseKey(table *tree.Node, at place, start int) {
	if startsForeignComment(s.text[start:]) {
		return
	}
	keys := looseKeys(s.text, start)
	last := keys[len(keys)-1]
	holder := s.reach(table, at, keys[:len(keys)-1])
	isSecondMarker := strings.HasPrefix(last.name, "@") && holder.Marker() != nil
	if last.name != "" && !isSecondMarker {
		s.addLost(holder, last.name)
	}
	if last.name != "" && strings.HasPrefix(tree.ExtendsKey, last.name) {
		s.addLost(holder, tree.ExtendsKey)
	}
	s.addGapFor(holder, last.name)
}

// addLost gives table a lost node for a key, unless it has the key.
func (s *scanner) addLost(table *tree.Node, key string) {
	if table.Get(key) == nil {
		s.add(table, key, tree.Invalid, tree.Lost, s.lostSpan())
	}
}

// reach follows keys down from table as far as they lead through tables, and adds those that are missing.
func (s *scanner) reach(table *tree.Node, at place, keys []key) *tree.Node {
	for _, k := range keys {
		at = at.below(k.name)
		if k.name == "" || at.depth >= tree.MaxDepth || at.pathSize > tree.MaxPathSize {
			break
		}
		child := s.defined(table, k.name)
		if child == nil {
			child = s.add(table, k.name, tree.Table, tree.Implied, s.lostSpan())
		}
		if child.Kind == tree.Array && child.Form == tree.Header {
			child = child.Items[len(child.Items)-1]
		}
		if child.Kind != tree.Table {
			s.distrust(child)
			break
		}
		table = child
	}
	return table
}

// defined returns the value of a key that is about to be set or entered, or nil. A lost node gives way.
func (s *scanner) defined(table *tree.Node, name string) *tree.Node {
	child := table.Get(name)
	if child != nil && child.IsLost() {
		table.Remove(child)
		return nil
	}
	return child
}
