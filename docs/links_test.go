package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	// localLink has no colon in its target, which leaves out links to other sites.
	localLink   = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#{1,6} +(.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose returns a page without its code blocks, in which a comment can look like a heading.
func prose(page string) string { return fence.ReplaceAllString(page, "") }

// anchorsOf returns the anchors that GitHub gives to the headings of a page.
func anchorsOf(page string) []string {
	var anchors []string
	uses := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(prose(page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		name := strings.ReplaceAll(words, " ", "-")
		anchor := name
		if uses[name] > 0 {
			anchor = fmt.Sprintf("%s-%d", name, uses[name])
		}
		uses[name]++
		anchors = append(anchors, anchor)
	}
	return anchors
}

func TestAnchorsComeFromHeadings(t *testing.T) {
	page := "# A trainer's `own` blocks\n```toml\n# A comment\n```\n### samplers/token_budget.v1\n## Paths\n## Paths\n"
	assert.Equal(t, []string{"a-trainers-own-blocks", "samplerstoken_budgetv1", "paths", "paths-1"}, anchorsOf(page))
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range localLink.FindAllStringSubmatch(prose(read(t, page)), -1) {
			link := match[1]
			file, anchor, hasAnchor := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			_, err := os.Stat(target)
			exists := assert.NoError(t, err, "%s links to %s", page, link)
			if exists && hasAnchor {
				assert.Contains(t, anchorsOf(read(t, target)), anchor, "%s links to %s", page, link)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	readme := read(t, "../README.md")
	for _, page := range pages(t) {
		fromRoot := filepath.ToSlash(filepath.Join("docs", page))
		if fromRoot != "README.md" {
			assert.Contains(t, readme, "]("+fromRoot+")")
		}
	}
}

func TestTheUsersPagesStayShort(t *testing.T) {
	names, err := filepath.Glob("*.md")
	require.NoError(t, err)
	words := 0
	for _, name := range names {
		words += len(strings.Fields(read(t, name)))
	}
	assert.LessOrEqual(t, words, 18_000, "move what is only looked up to the folder reference")
}
