package assist

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

func (f File) completeValue(spot tomlread.Spot, offset int) []Completion {
	if slices.Contains(spot.Path, tree.ExtendsKey) {
		return f.completeFile(spot.Token, offset)
	}
	if group, isChoice := f.groupAt(spot.Path); isChoice {
		return f.completePart(spot.Token, group)
	}
	if q, isString := quotedAt(f.Source, spot.Token); isString && expr.HasReference(q.text) {
		return f.completeReference(q, spot.Path, offset)
	}
	_, key := split(spot.Path)
	if registry, isMarker := strings.CutPrefix(key, "@"); isMarker {
		return f.completeName(spot.Token, registry)
	}
	at := f.siteOf(spot.Path)
	var all []Completion
	for _, choice := range choicesOf(at.wanted, at.rules) {
		c := f.scalarCompletion(spot.Token, choice, Choice)
		c.Doc = at.doc()
		all = append(all, c)
	}
	return all
}

// completeName offers the components of a registry, with the deprecated ones last.
func (f File) completeName(token tree.Span, registry string) []Completion {
	var current, deprecated []Completion
	for _, entry := range f.Set.EntriesIn(registry) {
		c := f.scalarCompletion(token, entry.Name, Component)
		c.Detail = "@" + registry
		c.Doc = describeEntry(entry)
		c.Deprecated = entry.ReplacedBy != ""
		if c.Deprecated {
			deprecated = append(deprecated, c)
		} else {
			current = append(current, c)
		}
	}
	return append(current, deprecated...)
}

// choicesOf returns the few values that a type with its rules allows, or nil if it allows many. Either may be nil.
func choicesOf(t *catalog.Type, rules *catalog.Rules) (choices []any) {
	if t == nil {
		return nil
	}
	t = t.Target()
	for _, choice := range t.Choices {
		choices = append(choices, choice.Value)
	}
	if t.IsUnion() {
		for _, member := range t.Members {
			choices = append(choices, choicesOf(member.Type, member.Rules)...)
		}
	}
	if t.Kind == catalog.Bool && choices == nil {
		return []any{true, false}
	}
	if rules == nil {
		return choices
	}
	for _, rule := range rules.Own {
		for _, word := range rule.Choices() {
			if number, isNumber := tree.ParseNumber(word); isNumber && !t.IsTextual() {
				choices = append(choices, number)
			} else {
				choices = append(choices, word)
			}
		}
	}
	return choices
}

// scalarCompletion offers a value in place of a token. It keeps the quotes that are there, if they can hold the value as it is.
func (f File) scalarCompletion(token tree.Span, value any, kind Kind) Completion {
	shown := wording.Printable(tree.ScalarText(value))
	c := Completion{Label: shown, Kind: kind, Replace: token, NewText: tree.Literal(value), FilterText: shown}
	q, isQuoted := quotedAt(f.Source, token)
	if text, isText := value.(string); isQuoted && isText && needsNoEscape(text) {
		c.Replace = q.span(0, len(q.text))
		c.NewText = text + q.closing()
	}
	return c
}

// needsNoEscape reports whether text means itself between quotes of any kind.
func needsNoEscape(text string) bool {
	return tree.Literal(text) == `"`+text+`"` && !strings.Contains(text, "'")
}

// completeFile offers the TOML files and the folders in the folder that has been typed so far.
func (f File) completeFile(token tree.Span, offset int) []Completion {
	q, isQuoted := quotedAt(f.Source, token)
	at, isInside := q.index(offset)
	if isQuoted && !isInside {
		return nil
	}
	folder, _ := path.Split(q.text[:at])
	var files, folders []Completion
	for _, name := range f.namesIn(folder) {
		c := Completion{Label: name, Kind: ConfigFile, Replace: token, NewText: tree.Literal(name), FilterText: name}
		if isQuoted {
			c.Replace = q.span(len(folder), len(q.text))
			c.NewText = name + q.closing()
		}
		if !strings.HasSuffix(name, "/") {
			files = append(files, c)
			continue
		}
		c.Kind = Folder
		if isQuoted {
			c.NewText = name
		}
		folders = append(folders, c)
	}
	return append(files, folders...)
}

// namesIn returns the other TOML files in a folder, and the folders there with a "/" after their names. It leaves out what is hidden.
func (f File) namesIn(folder string) (names []string) {
	entries, _ := os.ReadDir(f.locate(folder)) // A folder that cannot be read has nothing to offer.
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || !needsNoEscape(name) {
			continue
		}
		located := f.locate(folder + name)
		switch {
		case isFolder(entry, located):
			names = append(names, name+"/")
		case strings.EqualFold(path.Ext(name), ".toml") && filepath.ToSlash(located) != f.Source.ID():
			names = append(names, name)
		}
	}
	if strings.ReplaceAll(folder, "../", "") == "" {
		names = append(names, "../")
	}
	return names
}

// isFolder sees through a link.
func isFolder(entry fs.DirEntry, located string) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.IsDir()
	}
	info, err := os.Stat(located)
	return err == nil && info.IsDir()
}
