package docs_test

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the outputs, the catalogue and the images")

var fence = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")

func pages(t *testing.T) []string {
	t.Helper()
	own, errOwn := filepath.Glob("*.md")
	inFolders, errInFolders := filepath.Glob("*/*.md")
	examples, errExamples := filepath.Glob("../examples/*/README.md")
	require.NoError(t, errors.Join(errOwn, errInFolders, errExamples))
	return slices.Concat([]string{"../README.md"}, own, inFolders, examples)
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

// current requires that a file has the text, or with -update gives it that.
func current(t *testing.T, name, text string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	assert.Equal(t, text, read(t, name), "run: go test ./docs -update")
}

// sandbox is a folder with a copy of the examples, in which a shell finds regimen.
type sandbox struct {
	dir string
	env []string
}

func newSandbox(t *testing.T, binary string) sandbox {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the examples are written for a POSIX shell")
	}
	s := sandbox{t.TempDir(), environment(t, binary)}
	require.NoError(t, os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS("../examples")))
	return s
}

// run returns all that a command prints. The page shows any failure, so the status is not needed.
func (s sandbox) run(command string) string {
	shell := exec.Command("sh", "-c", command)
	shell.Dir, shell.Env = s.dir, s.env
	out, _ := shell.CombinedOutput()
	return string(out)
}

func (s sandbox) write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

// launchesJobs matches the sh blocks that train. What those print has times and folders, so only their status counts.
var launchesJobs = regexp.MustCompile(`\Acd examples/|#SBATCH`)

// slurmTask stands in for one task of a Slurm array.
const slurmTask = "SLURM_ARRAY_TASK_ID=1; srun() { \"$@\"; }\n"

// A toml block with a name is written to that file, and one with none must lint clean as part of a config.
// The commands of a console block must print what it shows. A block that runs Python needs REGIMEN_TOOLS.
func TestExamplesRun(t *testing.T) {
	binary := testenv.Binary(t)
	for _, page := range pages(t) {
		t.Run(page, func(t *testing.T) {
			s := newSandbox(t, binary)
			if folder, isExample := strings.CutPrefix(filepath.Dir(page), "../"); isExample {
				s.dir = filepath.Join(s.dir, folder)
			}
			current(t, page, fence.ReplaceAllStringFunc(read(t, page), func(block string) string {
				match := fence.FindStringSubmatch(block)
				switch language, name, text := match[1], match[2], match[3]; {
				case language == "console" && pythonCommand.MatchString(text) && tools == "":
					t.Log("REGIMEN_TOOLS is not set, so this block is not run:\n" + text)
				case language == "console":
					return "```console\n" + s.replay(text) + "```"
				case language == "sh" && tools != "" && launchesJobs.MatchString(text):
					const ended = "all commands succeeded"
					assert.Contains(t, s.run(slurmTask+"set -e\n"+text+"echo "+ended), ended)
				case name != "":
					s.write(t, name, text)
				case language == "toml":
					s.write(t, "snippet.toml", text+"# regimen:partial\n")
					assert.Empty(t, s.run("regimen lint snippet.toml"))
				}
				return block
			}))
		})
	}
}

func (s sandbox) replay(transcript string) (replayed string) {
	for line := range strings.Lines(transcript) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			replayed += line + s.run(command)
		}
	}
	return replayed
}

func TestGoSnippetsAreFromCodeThatIsTested(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var sources strings.Builder
	require.NoError(t, filepath.WalkDir("..", func(file string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(file, ".go") && (strings.Contains(file, "example")) {
			sources.WriteString(squeeze(read(t, file)))
		}
		return err
	}))
	for _, page := range pages(t) {
		for _, match := range fence.FindAllStringSubmatch(read(t, page), -1) {
			if match[1] == "go" {
				assert.True(t, strings.Contains(sources.String(), squeeze(match[3])), "%s has Go that no example has:\n%s", page, match[3])
			}
		}
	}
}
