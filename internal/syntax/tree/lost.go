package tree

import (
	"slices"
	"strings"
)

// This file has what a syntax error leaves in a tree.
//
// A lost node is an invalid node that stands for text which could not be read. It has the key that the
// text seemed to set. If only the start of that key is known, or none of it, the node is a gap. A gap
// stands for every key that starts so and that its table seems to lack.

// gapMark ends the key of a gap. It is not UTF-8, so no config can have such a key.
const gapMark = "\xff"

// GapKey returns the key of the gap for all keys that start with prefix.
func GapKey(prefix string) string { return prefix + gapMark }

// IsLost reports whether n stands for text that could not be read.
func (n *Node) IsLost() bool { return n.Form == Lost }

// HasLost reports whether a syntax error has taken part of the table or array n.
func (n *Node) HasLost() bool { return slices.ContainsFunc(n.mayBeLost(), (*Node).IsLost) }

// Gap returns the gap that stands for an item which the table or array n lacks, or nil.
func (n *Node) Gap(segment string) *Node {
	for _, item := range n.mayBeLost() {
		prefix, isGap := strings.CutSuffix(item.Key, gapMark)
		if isGap && item.IsLost() && strings.HasPrefix(segment, prefix) {
			return item
		}
	}
	return nil
}

// mayBeLost returns a short list that has all the lost items of n.
func (n *Node) mayBeLost() []*Node {
	switch {
	case n.Kind == Array:
		return n.Items[max(0, len(n.Items)-1):] // Nothing is read after a fault in an array.
	case n.lookup != nil:
		return n.lookup.lost
	}
	return n.Items
}

// IsUnread reports whether the byte at offset is part of a statement that a syntax error has spoilt.
func (s *Source) IsUnread(offset int32) bool {
	return slices.ContainsFunc(s.Unread, func(span Span) bool { return span.Touches(offset) })
}
