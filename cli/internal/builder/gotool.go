package builder

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// goTool runs the go command in the folder of the main module.
type goTool struct {
	program, dir string
	// env is added to the user's environment, and wins over it.
	env      []string
	settings goSettings
}

// goSettings are what `go env` reports, which may come from the environment or from `go env -w`.
type goSettings struct{ GOFLAGS, GOOS, GOARCH, GOHOSTOS, GOHOSTARCH string }

// newGoTool finds the go command, and gives it folders inside scratch.
func newGoTool(ctx context.Context, scratch string) (goTool, error) {
	program, err := exec.LookPath("go")
	if err != nil {
		return goTool{}, errors.New("building needs Go, but there is no go command on PATH; install it from https://go.dev/dl")
	}
	scratch, err = filepath.Abs(scratch)
	if err != nil {
		return goTool{}, err
	}
	tool := goTool{program: program, dir: filepath.Join(scratch, "main")}
	if err := os.Mkdir(tool.dir, 0o700); err != nil {
		return goTool{}, err
	}
	// A go command that is killed leaves its own temporary files, so they go where they will be removed.
	tool.env = []string{"GOWORK=off", "GO111MODULE=on", "GOTMPDIR=" + scratch}
	out, err := tool.run(ctx, "env", "-json", "GOFLAGS", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH")
	if err == nil {
		err = json.Unmarshal(out, &tool.settings)
	}
	if err != nil {
		return goTool{}, fmt.Errorf("%s does not work:\n%w", program, err)
	}
	flags := append(harmlessFlags(tool.settings.GOFLAGS), "-mod=mod", "-buildvcs=false")
	tool.env = append(tool.env, "GOFLAGS="+strings.Join(flags, " "))
	return tool, nil
}

// keptFlags say how to compile. The other flags in GOFLAGS, such as -mod=vendor, are about the user's own module.
var keptFlags = []string{"asmflags", "gcflags", "ldflags", "modcacherw", "p", "race", "tags", "toolexec", "trimpath"}

// goFlag matches one flag in GOFLAGS, which may be in quotes, and captures its name.
var goFlag = regexp.MustCompile(`'-+(\w+)[^']*'|"-+(\w+)[^"]*"|-+(\w+)\S*`)

// harmlessFlags returns those of the user's flags that a build keeps. With them, it can use what Go has cached for the user's other builds.
func harmlessFlags(goflags string) (kept []string) {
	for _, match := range goFlag.FindAllStringSubmatch(goflags, -1) {
		if slices.Contains(keptFlags, cmp.Or(match[1:]...)) {
			kept = append(kept, match[0])
		}
	}
	return kept
}

// isCross reports whether the user asks for a binary for another kind of machine.
func (t goTool) isCross() bool {
	return t.settings.GOOS != t.settings.GOHOSTOS || t.settings.GOARCH != t.settings.GOHOSTARCH
}

// forHost returns a tool whose binaries this machine can start.
func (t goTool) forHost() goTool {
	if t.isCross() {
		// A C compiler that the user has set is for the other machine.
		t.env = slices.Concat(t.env, []string{"GOOS=" + t.settings.GOHOSTOS, "GOARCH=" + t.settings.GOHOSTARCH, "CC=", "CXX="})
	}
	return t
}

func (t goTool) compile(ctx context.Context, binary string) error {
	if _, err := t.run(ctx, "build", "-o", binary, "."); err != nil {
		return fmt.Errorf("the binary does not compile:\n%s", t.withAbsolutePaths(err.Error()))
	}
	return nil
}

var leadingDots = regexp.MustCompile(`(?m)^(\.\.[/\\])+`)

// withAbsolutePaths mends the compiler's positions, which may start at a folder that is gone by the time they are read.
func (t goTool) withAbsolutePaths(message string) string {
	const separator = string(filepath.Separator)
	return leadingDots.ReplaceAllStringFunc(message, func(dots string) string {
		return strings.TrimSuffix(filepath.Join(t.dir, dots), separator) + separator
	})
}

// run returns the standard output of a go command, also if it fails. The error is what the command had to say.
func (t goTool) run(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, t.program, args...)
	command.Dir = t.dir
	command.Env = append(command.Environ(), t.env...)
	return output(command)
}

// output is [exec.Cmd.Output] with the command's standard error as the error, unless that is empty.
func output(command *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	command.WaitDelay = time.Second // The children of a killed command may keep its pipes open.
	out, err := command.Output()
	if said := strings.TrimSpace(stderr.String()); err != nil && said != "" {
		err = errors.New(said)
	}
	return out, err
}
