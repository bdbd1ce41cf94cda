package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// translationForm matches ${TABLE.${KEY}} and ${TABLE.${KEY:-WORD}}.
var translationForm = regexp.MustCompile(`^\$\{([^${}:]+)\.\$\{([^${}:]+)(?::-([^${}]+))?\}\}$`)

// mostTranslations ends the work where an entry leads back to its own table.
const mostTranslations = 100

// translation is a string of an overlay that stands for the entry of a table which a plain key names.
type translation struct {
	table       *tree.Node
	key         []string
	defaultWord string
}

type translator struct {
	*Composed
	byText map[string]translation
	made   int
}

// Translate replaces each translation in an overlay with a copy of its entry. It drops the tables of entries,
// so that those for other words are neither resolved nor judged. That is why it comes before references are resolved.
func (c *Composed) Translate() {
	if len(c.translations) == 0 || c.Root == nil {
		return
	}
	t := translator{Composed: c, byText: map[string]translation{}}
	for _, text := range c.translations {
		t.note(text)
	}
	for _, found := range t.byText {
		found.table.Parent.Remove(found.table)
	}
	t.replaceIn(c.Root)
}

// note records a translation if it is sound. Any other is left for the resolver, which reports it.
func (t *translator) note(text string) {
	match := translationForm.FindStringSubmatch(text)
	tablePath, tableErr := tree.ParsePath(match[1])
	key, keyErr := tree.ParsePath(match[2])
	if table := t.Root.Find(tablePath); tableErr == nil && keyErr == nil && table != nil && table.Kind == tree.Table {
		t.byText[text] = translation{table: table, key: key, defaultWord: match[3]}
	}
}

func (t *translator) replaceIn(n *tree.Node) {
	if found, ok := t.byText[n.Text()]; ok && !n.IsPlain() {
		n.Replace(t.entryFor(n, found))
		t.replaceIn(n)
		return
	}
	for _, item := range n.Items {
		t.replaceIn(item)
	}
}

// entryFor returns a copy of the entry that user stands for, or reports why there is none.
func (t *translator) entryFor(user *tree.Node, found translation) *tree.Node {
	word, blamed := found.defaultWord, user
	if n := t.Root.Find(found.key); n != nil && (n.Kind != tree.Null || word == "") {
		word, blamed = "", n
		if n.Kind != tree.Null && !n.IsContainer() {
			word = tree.ScalarText(n.Value)
		}
	}
	t.made++
	switch entry := found.table.Get(word); {
	case t.made > mostTranslations:
		t.Problems.Add(diag.AtValue(user, diag.Limit, "the overlay translates over %d words, or goes round in a circle", mostTranslations))
	case entry != nil:
		return entry.Clone()
	case blamed == user && word == "":
		problem := diag.AtValue(user, diag.DanglingReference, "refers to %s, but there is no such key", tree.FormatPath(found.key))
		t.Problems.Add(problem).About(user.Path()).Incomplete = true
	case blamed == user:
		t.Problems.Add(diag.AtValue(user, diag.BadReference, "the default %s is no key of %s", wording.Quote(word), found.table.Path()))
	case !t.breaksSchema(blamed):
		words := strings.Join(found.table.Keys(), ", ")
		problem := diag.AtValue(blamed, diag.BadValue, "must be one of %s, but is %s", words, blamed.Describe())
		t.Problems.Add(problem).About(blamed.Path()).WithRelated(found.table, "the overlay lists its words here")
	}
	return &tree.Node{Kind: tree.Invalid, Origin: user.Origin}
}

// breaksSchema reports whether a schema has faulted n, which then needs no second complaint.
func (t *translator) breaksSchema(n *tree.Node) bool {
	return slices.ContainsFunc(t.Violations, func(p *diag.Diagnostic) bool { return p.Path == n.Path() })
}
