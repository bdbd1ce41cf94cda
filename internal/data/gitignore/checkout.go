package gitignore

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// checkout is a working tree of git.
type checkout struct {
	dir     string          // its top on the disk
	name    string          // its top in the filter's file system
	tracked map[string]bool // the tracked files and their folders; nil until it is first needed
}

func isCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// git returns what a git command prints, or "" if git is not installed or the command fails.
func (c *checkout) git(args ...string) string {
	// The setting core.fsmonitor can name a program, and linting a checkout must not run its programs.
	command := exec.Command("git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	command.Dir = c.dir
	out, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(string(out), "\n")
}

// tracks reports whether git tracks a file, or any file in a folder.
func (c *checkout) tracks(name string) bool {
	if c.tracked == nil {
		c.tracked = map[string]bool{}
		for file := range strings.SplitSeq(c.git("ls-files", "-z"), "\x00") {
			for entry := path.Join(c.name, file); !c.tracked[entry]; entry = path.Dir(entry) {
				c.tracked[entry] = true
			}
		}
	}
	return c.tracked[name]
}

// privateRules returns the rules that are not committed: the user's, and then those of this clone.
func (c *checkout) privateRules() (rules []rule) {
	home, _ := os.UserHomeDir()
	settings := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	ofUser := cmp.Or(c.git("config", "--path", "core.excludesFile"), filepath.Join(settings, "git", "ignore"))
	ofClone := cmp.Or(c.git("rev-parse", "--git-path", "info/exclude"), ".git/info/exclude")
	for _, file := range []string{ofUser, ofClone} {
		if !filepath.IsAbs(file) {
			file = filepath.Join(c.dir, file)
		}
		text, _ := os.ReadFile(file) // Neither file need exist.
		rules = append(rules, parseRules(string(text), c.name)...)
	}
	return rules
}
