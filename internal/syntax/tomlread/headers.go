package tomlread

import (
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file reads headers, and decides where the keys go that follow a broken one.

// header reads [a.b] or [[a.b]], and opens its table.
func (s *scanner) header(root *tree.Node) *diag.Diagnostic {
	start := s.pos
	s.pos += len("[")
	isArray := s.accept("[")
	closer := "]"
	if isArray {
		closer = "]]"
	}
	keysStart := s.pos
	s.focus = focus{InHeader, root, keysStart}
	keys, problem := s.dottedKey()
	if problem == nil && !s.accept(closer) {
		problem = s.unexpected(wording.Quote(closer))
		if s.lacksOnlyCloser(root, keys) && s.openTable(root, keys, isArray, tree.SpanOf(start, s.pos)) == nil {
			s.doubtHeader()
			return problem
		}
	}
	if problem == nil {
		problem = s.openTable(root, keys, isArray, tree.SpanOf(start, s.pos))
	}
	if problem != nil {
		s.loseHeader(root, keysStart)
	}
	return problem
}

// openTable follows the keys of the header at span down from the root, and adds the tables that are missing.
func (s *scanner) openTable(root *tree.Node, keys []key, isArray bool, span tree.Span) *diag.Diagnostic {
	table := root
	var at place
	for i, k := range keys {
		last := i == len(keys)-1
		child := s.defined(table, k.name)
		switch {
		case child == nil && last && isArray:
			child = s.add(table, k.name, tree.Array, tree.Header, span)
		case child == nil:
			child = s.add(table, k.name, tree.Table, tree.Implied, span)
		case child.Form == tree.Inline, // Nothing can be added to a value that was written after "=".
			last && isArray && child.Kind != tree.Array,    // [[a]] adds only to an array.
			last && !isArray && child.Form != tree.Implied: // [a] may follow [a.b], but no other definition of a.
			return s.redefined(child, k.span)
		}
		s.noteKey(child, k)
		table = child
		at = at.below(k.name)
		if child.Kind == tree.Array { // The name of an array of tables stands for its latest table.
			if last {
				s.add(child, "", tree.Table, tree.Header, span)
			}
			table = child.Items[len(child.Items)-1]
			at = at.item()
		}
	}
	table.Form = tree.Header
	table.Origin.Key = span
	table.Origin.Value = span
	s.setTail(table, Tail{Offset: s.pos})
	s.table = table
	s.at = at
	return s.checkLimits(table, at)
}

// lacksOnlyCloser reports whether the header with these keys, which has been read up to its closer, can mean only one thing.
// The header [[a] may mean a table or an array, unless there is such an array already.
func (s *scanner) lacksOnlyCloser(root *tree.Node, keys []key) bool {
	rest, hasOneBracket := strings.CutPrefix(s.restOfLine(s.pos), "]")
	if !hasOneBracket {
		return isBlank(rest)
	}
	path := make([]string, len(keys))
	for i, k := range keys {
		path[i] = k.name
	}
	named := root.Find(path)
	return isBlank(rest) && named != nil && named.Kind == tree.Array
}

var misspeltHeader = lazily(`^((?:[({<]|["'=,.]\[)?([A-Za-z_][\w.-]*)[\])}>]+)[ \t]*(?:#|$)`)

// checkForHeader takes a broken statement such as name], (name) or "[name] for a header, so that the keys after it are not blamed on the table before.
func (s *scanner) checkForHeader(root *tree.Node, problem *diag.Diagnostic) {
	start := s.statement.start
	line := s.restOfLine(start)
	match := misspeltHeader().FindStringSubmatchIndex(line)
	if match == nil {
		return
	}
	written := line[match[2]:match[3]]
	nameStart, nameEnd := match[4], match[5]
	header := "[" + line[nameStart:nameEnd] + "]"
	problem.Hint = "a header is in square brackets: " + wording.Shorten(header)
	problem.Fix = s.replace(start, written, header)
	s.loseHeader(root, start+nameStart)
}

// doubtHeader marks that the header of the table in hand, which lacks its closing bracket, may be half typed.
func (s *scanner) doubtHeader() {
	s.table.Form = tree.Implied // A later header may have the same name.
	named := s.table
	if named.Parent.Kind == tree.Array {
		named = named.Parent
	}
	s.addGapFor(named.Parent, named.Key)
}

// loseHeader marks the table that a header seems to name, where the header could not be read. The keys
// that follow go into a table of their own, outside the tree, so that they are blamed on no other.
func (s *scanner) loseHeader(root *tree.Node, keysStart int) {
	keys := looseKeys(s.text, keysStart)
	if keys[0].name == "" {
		s.addGap(s.table) // A stray "[" may have cut that table in two.
	}
	last := keys[len(keys)-1]
	holder := s.reach(root, place{}, keys[:len(keys)-1])
	switch named := holder.Get(last.name); {
	case last.name == "":
		s.addGap(holder)
	case named == nil || named.IsLost():
		s.addLost(holder, last.name)
		s.addGapFor(holder, last.name)
	default:
		s.distrust(named)
	}
	s.table = &tree.Node{Kind: tree.Table, Key: last.name, Parent: holder}
	s.at = place{}
}
