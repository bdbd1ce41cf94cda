package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

const (
	aSchedule   = `{ "@schedules" = "constant.v1", rate = 1 }`
	aPlugins    = `{ "@schedules" = "acme.scalars.v1" }`
	anOptimizer = `{ "@optimizers" = "acme.sgd.v1", rate = 1 }`
	aTuner      = `{ "@tuners" = "acme.tuner.v1" }`
	aNumber     = `{ "@numbers" = "acme.one.v1" }`
	anUnknown   = `{ "@nobody" = "knows.v1" }`
)

// everyKindCases has parameters for schedules of [mainWithEveryKind], and for built-in ones that are given its blocks.
var everyKindCases = map[string]struct{ sound, faulty, faultyOnlyForThePlugin []string }{
	"acme.scalars.v1": {
		sound: []string{
			``, `flag = false`, `count = 8.0`, `"at most" = 2`, `small = -128`, `seed = 9223372036854775807`, `port = 0`, `port = 8080`,
			`tile = 64`, `rate = 3`, `half = 0`, `limit = 1`, `clip = 2`, `clip = "${null}"`, `count = "${null}"`, `mode = "as is"`,
			`wait = "1h"`, `start = 2024-01-01`, `vocab = "components.toml"`, `host = "10.0.0.1"`, `anything = [1, { a = 2 }]`,
			`anything = ` + anOptimizer, `rate = "${lr.half}"`, `template = "${lr.other:-$}"`,
		},
		faulty: []string{
			`flag = 1`, `flag = "true"`, `count = 0`, `count = 9`, `count = 1.5`, `cuont = 1`, `"at most" = 1`, `small = 128`, `seed = -1`,
			`port = 80`, `port = 65536`, `tile = 12`, `tile = 4294967296`, `rate = 0`, `rate = inf`, `half = 0.25`, `half = 1e300`,
			`limit = nan`, `clip = 0.5`, `mode = "mni"`, `mode = 1`, `template = "x"`, `template = "$long"`, `wait = "soon"`, `wait = 60`,
			`wait = "1ms"`, `wait = "2h"`, `patience = "1s"`, `start = "today"`, `vocab = ""`, `vocab = "a.txt"`, `vocab = "absent.toml"`,
			`host = "::1"`, `host = 1`, `anything = ` + anUnknown, `rate = ` + anOptimizer, `rate = ` + aSchedule, `rate = ` + aPlugins,
		},
	},
	"acme.containers.v1": {
		sound: []string{
			``, `steps = [0]`, `betas = [0, 0.5]`, `corners = [[1, 2]]`, `gaps = [1, "${null}"]`, `weights = { a = 1 }`,
			`rates = { a = 1, b = ` + aPlugins + ` }`, `extra = { a = [1] }`, `root = { name = "a", layers = [{ name = "b" }, { name = "c" }] }`,
			`root = { name = "a", layers = [{ name = "b", layers = [{ name = "c" }] }] }` + "\nsteps = ['${lr.root.layers.0.width}']",
			`decay.to = 0`, `empty = {}`, `open = { other = ` + anUnknown + ` }`, `loose = { a = 1, next = { b = 2 } }`, `nest = [[], [[]]]`,
		},
		faulty: []string{
			`steps = []`, `steps = [1, 1]`, `steps = [-1]`, `steps = 1`, `steps = ["1"]`, `betas = [0.9]`, `betas = [0.9, 1]`,
			`corners = [[1, 2, 3]]`, `gaps = [0]`, `weights = { A = 1 }`, `weights = { a = 0 }`, `weights = { a = 1, b = 1, c = 1 }`,
			`rates = { a = "x" }`, `rates = { a = ` + anOptimizer + ` }`, `extra = 1`, `root = {}`, `root = { name = "" }`,
			`root = { name = "a", layers = [{ name = "b" }, { name = "b" }] }`, `root = { name = "a", layers = [1] }`,
			`root = { name = "a", layers = [{ name = "b", layers = [{ name = "c", width = 0 }] }] }`, `decay.from = 11`, `decay.form = 1`,
			`empty = { a = 1 }`, `open.size = "x"`, `loose.next.size = 0.5`, `nest = 1`, `steps = ` + aPlugins,
		},
		faultyOnlyForThePlugin: []string{`nest = [[1]]`},
	},
	"acme.blocks.v1": {
		sound: []string{
			``, `rate = 2`, `rate = ` + aSchedule, `rate = ` + aTuner, `parts = [1, ` + aPlugins + `]`, `optimizer = 1`, `optimizer = ` + anOptimizer,
			`valuer = ` + aSchedule, `valuer = ` + aTuner, `scale = ` + aNumber, `scale = "${lr.warm.rate}"`,
			`optimizer = { "@optimizers" = "acme.old.v1" }`,
		},
		faulty: []string{
			`rate = 0`, `rate = "fast"`, `rate = ` + anOptimizer, `rate = { "@schedules" = "constant.v1" }`, `parts = ` + aPlugins,
			`optimizer = 2`, `optimizer = ` + aSchedule, `optimizer = ` + aTuner, `optimizer = { "@optimizers" = "acme.sgd.v1" }`,
			`optimizer = { "@optimizers" = "acme.sdg.v1" }`, `valuer = 1`, `valuer = ` + anOptimizer, `unused = 1`, `unused = ` + aSchedule,
		},
		faultyOnlyForThePlugin: []string{`rate = ` + aNumber},
	},
	"acme.own.v1": {
		sound:                  []string{``, `level = "low"`, `floor = 1`, `shared = [{ size = 0 }, {}]`},
		faulty:                 []string{`level = 1`},
		faultyOnlyForThePlugin: []string{`level = "high"`, `level = "top"`, `floor = 2`, `odd = 2`},
	},
	"shift.v1": {sound: []string{`anything = 1`, `next.anything = 1`}, faulty: []string{`size = "x"`}},
	"clamp.v1": {
		sound:  []string{"min = 0\nschedule = " + aTuner, "min = 0\nschedule = " + aPlugins, "schedule = 1\nmin = " + aNumber},
		faulty: []string{"min = 0\nschedule = " + anOptimizer, "schedule = 1\nmin = " + anOptimizer},
	},
}

// lintAll returns what a binary says about each of the files, by file.
func lintAll(t *testing.T, dir string, args ...string) map[string][]string {
	t.Helper()
	command := exec.Command(args[0], append([]string{"lint", "--format", "json"}, args[1:]...)...)
	command.Dir = dir
	out, _ := command.Output() // Some of the files are faulty.
	var diagnostics config.Diagnostics
	require.NoError(t, json.Unmarshal(out, &diagnostics))
	said := map[string][]string{}
	for _, d := range diagnostics {
		message := strings.ToLower(d.Message) // The rule unique=Name names a field as Go does, and a declaration by its key.
		said[d.File] = append(said[d.File], fmt.Sprintf("%d:%d %s[%s] %s", d.Line, d.Column, d.Severity, d.Code, message))
	}
	return said
}

func TestDeclarationsGiveTheStockBinaryThePluginsChecks(t *testing.T) {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	dir := t.TempDir()
	declarations, err := exec.Command("every-kind", "list", "--format", "components").Output()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "components.toml"), declarations, 0o600))

	type lintCase struct {
		text                      string
		isFaulty, isSeenByAnybody bool
	}
	var files []string
	cases := map[string]lintCase{}
	for name, group := range everyKindCases {
		add := func(lines []string, isFaulty, isSeenByAnybody bool) {
			for _, line := range lines {
				file := fmt.Sprint(len(files), ".toml")
				files = append(files, file)
				cases[file] = lintCase{fmt.Sprintf("[lr]\n'@schedules' = %q\n%s\n", name, line), isFaulty, isSeenByAnybody}
				require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(cases[file].text), 0o600))
			}
		}
		add(group.sound, false, true)
		add(group.faulty, true, true)
		add(group.faultyOnlyForThePlugin, true, false)
	}

	byPlugin := lintAll(t, dir, append([]string{"every-kind"}, files...)...)
	byStock := lintAll(t, dir, append([]string{"regimen", "--components", "components.toml"}, files...)...)
	assert.Equal(t, byPlugin, lintAll(t, dir, append([]string{"every-kind", "--components", "components.toml"}, files...)...))
	for file, c := range cases {
		if c.isFaulty {
			assert.Contains(t, fmt.Sprint(byPlugin[file]), "error[", c.text)
		} else {
			assert.NotContains(t, fmt.Sprint(byPlugin[file]), "error[", c.text)
		}
		if c.isSeenByAnybody {
			assert.Equal(t, byPlugin[file], byStock[file], c.text)
		} else {
			assert.Empty(t, byStock[file], c.text)
		}
	}
}
