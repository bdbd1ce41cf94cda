package tree

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Source is a text that values come from: a file or an override.
type Source struct {
	Name string // as shown to the user
	Text string
	// FindDir returns what [Source.Dir] does. It is a function since that asks the file system, which few configs need.
	FindDir func() string
	FS      fs.FS
	// WorkDir is the working directory that the source was given in, or "" for that of this process.
	WorkDir string
	// Order is the source's place among those of one config; the top file's is 0.
	Order      int
	IsOverride bool
	// IsPlain marks the config of another program, in which "${" starts no reference.
	IsPlain bool
	// IsNotTOML marks a file of YAML or JSON, which is plain too. Nothing edits one.
	IsNotTOML bool
	// IsListed marks a top file that a [[plain]] entry of its project applies to.
	IsListed bool
	// IsSettings marks a project file, or a schema or declarations that it names. No config inherits from one.
	IsSettings bool
	// IsUsed marks a file that --use or a group brought in, directly or as a base.
	IsUsed bool
	// Directives are the comments that contain "regimen:".
	Directives []Span
	// Unread are the statements that syntax errors have spoilt. A bad scalar spoils only itself, and is not among them.
	Unread []Span

	indexOnce   sync.Once
	lineStarts  []int32
	runesBefore []int32  // at every multiple of runeStride, so that a column in a very long line is cheap
	derived     sync.Map // the results of [Derive], by their type
}

// Derive returns what compute makes of a source. The source keeps one result of each type, so that
// a file with many mistakes is studied only once.
func Derive[T any](s *Source, compute func(*Source) T) T {
	key := reflect.TypeFor[T]()
	result, isKnown := s.derived.Load(key)
	if !isKnown {
		result, _ = s.derived.LoadOrStore(key, compute(s))
	}
	typed, _ := result.(T)
	return typed
}

// Dir returns where the source's relative paths start, in its FS or else in the operating system's files.
// It is empty for an override, whose paths start at the working directory.
func (s *Source) Dir() string {
	if s.FindDir == nil {
		return ""
	}
	return s.FindDir()
}

const folderDirective = "# regimen:folder "

// FolderComment returns the line that makes the relative paths below it start at a folder.
func FolderComment(folder string) string { return folderDirective + strconv.Quote(folder) + "\n" }

// DirAt is [Source.Dir] for the value at an offset, which a [FolderComment] may precede.
func (s *Source) DirAt(offset int32) string {
	after := sort.Search(len(s.Directives), func(i int) bool { return s.Directives[i].Start > offset })
	for _, comment := range slices.Backward(s.Directives[:after]) {
		quoted, isFolder := strings.CutPrefix(s.Slice(comment), folderDirective)
		if folder, err := strconv.Unquote(strings.TrimSpace(quoted)); isFolder && err == nil {
			if filepath.IsAbs(folder) {
				return folder
			}
			return filepath.Join(s.Dir(), folder)
		}
	}
	return s.Dir()
}

// ID names the source in a way that does not depend on the path that led to it.
func (s *Source) ID() string {
	if s.IsOverride {
		return s.Name
	}
	return path.Join(filepath.ToSlash(s.Dir()), filepath.Base(s.Name))
}

// Span is a range of bytes in a [Source].
type Span struct{ Start, End int32 }

// SpanOf returns the span from start up to end.
func SpanOf(start, end int) Span { return Span{int32(start), int32(end)} }

// Touches reports whether a cursor at offset is in the span, or at either of its ends.
func (s Span) Touches(offset int32) bool { return s.Start <= offset && offset <= s.End }

// Origin says where a value was written. It has no source if a program supplied the value.
type Origin struct {
	Source     *Source
	Key, Value Span
}

// Whole returns the span from the key to the end of the value.
func (o Origin) Whole() Span { return Span{o.Key.Start, max(o.Key.End, o.Value.End)} }

// String returns "file:line", or the override.
func (o Origin) String() string {
	switch {
	case o.Source == nil:
		return "default"
	case o.Source.IsOverride:
		return o.Source.Name
	}
	line, _ := o.Source.Position(o.Key.Start)
	return fmt.Sprintf("%s:%d", o.Source.Name, line)
}

const runeStride = 256

// Position returns the line and the column, in characters, of a byte. Both count from 1.
func (s *Source) Position(offset int32) (line, column int) {
	s.indexOnce.Do(s.index)
	line, _ = slices.BinarySearch(s.lineStarts, offset+1)
	return line, s.runes(offset) - s.runes(s.lineStarts[line-1]) + 1
}

// Line returns the span of a line, without its ending.
func (s *Source) Line(number int) Span {
	s.indexOnce.Do(s.index)
	start, end := int(s.lineStarts[number-1]), len(s.Text)
	if number < len(s.lineStarts) {
		end = int(s.lineStarts[number]) - 1
	}
	return SpanOf(start, start+len(strings.TrimSuffix(s.Text[start:end], "\r")))
}

// Slice returns the text of a span.
func (s *Source) Slice(span Span) string { return s.Text[span.Start:span.End] }

func (s *Source) index() {
	s.lineStarts = []int32{0}
	var runes int32
	for i := 0; i <= len(s.Text); i++ {
		if i%runeStride == 0 {
			s.runesBefore = append(s.runesBefore, runes)
		}
		if i == len(s.Text) {
			break
		}
		if utf8.RuneStart(s.Text[i]) {
			runes++
		}
		if s.Text[i] == '\n' {
			s.lineStarts = append(s.lineStarts, int32(i+1))
		}
	}
}

func (s *Source) runes(offset int32) int {
	count := int(s.runesBefore[offset/runeStride])
	for i := offset - offset%runeStride; i < offset; i++ {
		if utf8.RuneStart(s.Text[i]) {
			count++
		}
	}
	return count
}

// IsRooted reports whether a file's path is absolute, a URL or in the job's folder, and so starts at no other folder.
func IsRooted(name string) bool {
	return filepath.IsAbs(name) || strings.Contains(name, "://") || strings.HasPrefix(name, JobOutput)
}
