package gitignore_test

import (
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/data/gitignore"
)

var files = []string{
	"a.toml", "b.toml", "#c", "!d", "e f", "{a,b}.toml",
	"out/a.toml", "out/deep/b.toml", "src/out", "src/a.toml", "src/x/out/a.toml",
}

func tree(rules string) fstest.MapFS {
	fsys := fstest.MapFS{".gitignore": {Data: []byte(rules)}, "src/x/.gitignore": {Data: []byte("!/out\n")}}
	for _, file := range files {
		fsys[file] = &fstest.MapFile{}
	}
	return fsys
}

func TestRulesMeanWhatTheyMeanToGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, rules := range []string{
		"out", "out/", "/out", "out/*", "out/**", "out/**/", "**/out", "src/**/a.toml", "*/a.toml", "/*.toml", "o**t",
		"*.toml\n!a.toml", "out\n!out/a.toml", "out/*\n!out/a.toml", "*\n!*/\n!b.toml", "?.toml", "src?out",
		"[a-b].toml", "[!a].toml", "[^a-].toml", "src[!a]out", "[[:alpha:]].toml", "[]a].toml", "[a.toml", `a.toml\`,
		"#c", `\#c`, `\!d`, `e\ f`, "a.toml  ", " a.toml", "\uFEFFa.toml\r\nb.toml\r\n", "/", "!",
		"out/**\n!out/a.toml", "out/**\n!*/\n!b.toml", "*.toml\n!out", "out\n!/out", "out/**/*.toml", "/src[!a]out",
		"{a,b}.toml", "a.toml{", "[[:punct:]][[:lower:]]", "e[[:space:]]f", "[[:digit:][:upper:]].toml",
	} {
		t.Run(rules, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, tree(rules)))
			require.NoError(t, exec.Command("git", "init", dir).Run())
			out, err := exec.Command("git", "-C", dir, "ls-files", "-z", "--others", "--exclude-standard").Output()
			require.NoError(t, err)
			for _, file := range files {
				ignored := !strings.Contains("\x00"+string(out), "\x00"+file+"\x00")
				assert.Equal(t, ignored, gitignore.InFS(tree(rules), ".").Ignores(file, false), file)
			}
		})
	}
}

func TestAFolderGetsTheRulesAboveItUnlessTheyExcludeIt(t *testing.T) {
	for dir, ignored := range map[string]bool{"src": true, "out": false} {
		filter := gitignore.InFS(tree("a.toml\n/out"), dir)
		assert.Equal(t, ignored, filter.Ignores(path.Join(dir, "a.toml"), false), dir)
	}
}
