package tree

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/wording"
)

// Path returns the key path that leads to n, such as a.0."x.y". The root's is empty.
func (n *Node) Path() string { return FormatPath(n.Segments()) }

// Segments returns the segments of the key path that leads to n.
func (n *Node) Segments() []string {
	var segments []string
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Kind == Array {
			segments = append(segments, strconv.Itoa(int(n.Index)))
		} else {
			segments = append(segments, n.Key)
		}
	}
	slices.Reverse(segments)
	return segments
}

// Root returns the node that holds n at any depth, and has no parent itself.
func (n *Node) Root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Label names n in a message.
func (n *Node) Label() string {
	if n.Parent == nil {
		return "the top level"
	}
	return n.Path()
}

// FormatPath is the reverse of [ParsePath].
func FormatPath(segments []string) string {
	keys := make([]string, len(segments))
	for i, segment := range segments {
		keys[i] = FormatKey(segment)
	}
	return strings.Join(keys, ".")
}

// JoinPath returns the path of key in the table at path.
func JoinPath(path, key string) string {
	if path == "" {
		return FormatKey(key)
	}
	return path + "." + FormatKey(key)
}

// FormatKey quotes key if TOML needs that.
func FormatKey(key string) string {
	needsQuotes := func(r rune) bool { return r >= utf8.RuneSelf || !IsBareKeyByte(byte(r)) }
	if key == "" || strings.ContainsFunc(key, needsQuotes) {
		return wording.Quote(key)
	}
	return key
}

// IsBareKeyByte reports whether c may stand in a TOML key without quotes.
func IsBareKeyByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

// ParseIndex reads a path segment as a position in an array.
func ParseIndex(segment string) (int, bool) {
	i, err := strconv.ParseUint(segment, 10, 31)
	return int(i), err == nil
}

// ParsePath splits a whole key path into its segments. The empty path has none.
func ParsePath(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	segments, rest, err := CutPath(path, IsPathByte)
	if err == nil && rest != "" {
		err = fmt.Errorf("unexpected %s", wording.Brief(rest))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a key path: %w", wording.Brief(path), err)
	}
	return segments, nil
}

// IsPathByte reports whether c may stand in a key path without quotes. Paths are
// laxer than TOML's keys, so that lr.@schedules and model.*.first survive a shell.
func IsPathByte(c byte) bool { return IsBareKeyByte(c) || c == '@' || c == '*' || c >= 0x80 }

// CutPath reads the key path that text starts with. Segments are quoted, or made of bytes that bare accepts.
func CutPath(text string, bare func(byte) bool) (segments []string, rest string, err error) {
	rest = text
	size := 0
	for {
		var segment string
		segment, rest, err = cutSegment(rest, bare)
		if err != nil {
			return nil, text, err
		}
		size += len(segment)
		if size > MaxPathSize {
			return nil, text, ErrLongPath
		}
		segments = append(segments, segment)
		if !strings.HasPrefix(rest, ".") {
			return segments, rest, nil
		}
		rest = rest[len("."):]
		size += len(".")
	}
}

func cutSegment(text string, bare func(byte) bool) (segment, rest string, err error) {
	switch {
	case strings.HasPrefix(text, `"`):
		quoted, err := strconv.QuotedPrefix(text)
		if err != nil {
			return "", "", errors.New("a quoted key is not closed, or has a bad escape")
		}
		segment, err = strconv.Unquote(quoted)
		return segment, text[len(quoted):], err
	case strings.HasPrefix(text, "'"):
		segment, rest, closed := strings.Cut(text[1:], "'")
		if !closed {
			return "", "", errors.New("a quoted key is not closed")
		}
		return segment, rest, nil
	}
	end := 0
	for end < len(text) && bare(text[end]) {
		end++
	}
	if end == 0 {
		return "", "", errors.New("a key is missing")
	}
	return text[:end], text[end:], nil
}

// Find returns the node that a key path leads to from n, or nil.
func (n *Node) Find(path []string) *Node {
	if reached, left := n.Follow(path); len(left) == 0 {
		return reached
	}
	return nil
}

// Follow goes along a key path as far as it leads. It returns the node that it reached, and the segments that are left.
func (n *Node) Follow(path []string) (reached *Node, left []string) {
	return Follow(n, path, (*Node).Child)
}

// Follow is [Node.Follow] for any kind of tree, in which childOf returns what a segment names, or nil.
func Follow[T any](n *T, path []string, childOf func(*T, string) *T) (reached *T, left []string) {
	for i, segment := range path {
		child := childOf(n, segment)
		if child == nil {
			return n, path[i:]
		}
		n = child
	}
	return n, nil
}

// HasPrefix reports whether a key path starts with the keys of another, or is that one.
func HasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}
