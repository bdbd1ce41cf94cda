package glob_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/internal/data/glob"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		matches       bool
	}{
		{"*.toml", "a.toml", true},
		{"*.toml", "sub/a.toml", false},
		{"**/*.toml", "a.toml", true},
		{"a/**/c/*.toml", "a/b/b/c/d.toml", true},
		{"a/**/c/*.toml", "a/b/d.toml", false},
		{"out/**", "out", true},
		{"out/**", "outputs/a.toml", false},
		{"out*/**", "out", true},
		{"out/**/**", "out", true},
		{"[!a].toml", "a.toml", false},
		{"a[!a]b", "a/b", false},
		{"{a,b}/*", "a/c", false},
		{"{a,b}[1]/*", "{a,b}1/c", true},
		{"**/run[1]/[ab]", "c/run[1]/a", true},
		{"run[1]/*", "run[1]/a", true},
	} {
		assert.Equal(t, c.matches, glob.Match(c.pattern, c.name), "%s on %s", c.pattern, c.name)
	}
}
