package config

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Lint returns the config's errors and warnings. It opens no data, and runs only pure
// constructors. An unset variable is a warning here, and an error everywhere else.
func (c *Config) Lint() Diagnostics {
	var r report
	r.add(c.top, c.lint().Without(c.forgiven))
	return r.diagnostics()
}

// forgiven reports whether p is only that something is missing, from a config that cannot be expected to be whole.
func (c *Config) forgiven(p *diag.Problem) bool {
	return p.Incomplete && (c.broken || lint.IsPartial(c.top))
}

func (c *Config) lint() diag.List {
	b := c.check()
	problems := b.Problems
	if c.root != nil {
		run, stepsProblems := c.run()
		problems = slices.Concat(problems, stepsProblems, lint.Components(b, run), lint.NearMisses(c.root, c.overlays, c.set))
	}
	for i, p := range problems {
		if p.Code == diag.UnsetEnv {
			warning := *p
			warning.Warning, problems[i] = true, &warning
		}
	}
	return problems.Without(lint.Ignored)
}

// run returns what the options and the config tell of the run.
func (c *Config) run() (lint.Run, diag.List) {
	run := lint.Run{Span: registry.Span{End: registry.Endless}}
	if c.steps > 0 {
		run.Span.End = c.steps
	}
	if c.stepsPath == "" {
		return run, nil
	}
	n, problem := c.find(c.stepsPath)
	if problem != nil {
		problem.Message += ", which is to give the run's length"
		return run, diag.List{problem}
	}
	var steps int64
	b := bind.Binder{Set: c.set, AllowUnknown: true}
	b.Fill(bind.Target{
		Node: n, Value: reflect.ValueOf(&steps).Elem(), Type: &catalog.Type{Kind: catalog.Int, Go: reflect.TypeOf(steps)},
		Rules: &catalog.Rules{Own: []catalog.Rule{{Tag: "gte=1", Name: "gte", Param: "1"}}},
	})
	if steps > 0 {
		run.Span.End, run.StepsFrom = steps, n
	}
	return run, b.Problems
}

// Lint lints files, and the TOML files in folders, as [Config.Lint] does.
//
// In a folder it skips hidden folders, and files that have no block and no "@extends".
// A file that another linted file extends need not be complete.
func Lint(paths []string, options ...Option) Diagnostics {
	type result struct {
		top      *tree.Source
		problems diag.List
	}
	var results []result
	seen, extended := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		files, inFolder := filesAt(newSettings(options).fsys, path)
		for _, file := range files {
			c := load(options, func(l *compose.Loader) *tree.Node { return l.Load(file) })
			if seen[compose.ID(c.top)] || inFolder && !c.isOurs() {
				continue
			}
			seen[compose.ID(c.top)] = true
			for _, id := range c.extended {
				extended[id] = true
			}
			results = append(results, result{c.top, c.lint().Without(c.forgiven)})
		}
	}
	var r report
	for _, res := range results {
		isBase := extended[compose.ID(res.top)]
		r.add(res.top, res.problems.Without(func(p *diag.Problem) bool { return p.Incomplete && isBase }))
	}
	return r.diagnostics()
}

// filesAt returns the path itself or, if it is a folder, the TOML files in it.
// A folder that cannot be read is among them, so that loading it says why.
func filesAt(fsys fs.FS, name string) (files []string, inFolder bool) {
	root, join := name, func(_, file string) string { return file }
	if fsys == nil {
		fsys, root, join = os.DirFS(name), ".", func(folder, file string) string { return filepath.Join(folder, file) }
	}
	if info, err := fs.Stat(fsys, root); err != nil || !info.IsDir() {
		return []string{name}, false
	}
	_ = fs.WalkDir(fsys, root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, !entry.IsDir() && strings.EqualFold(path.Ext(file), ".toml"):
			files = append(files, join(name, file))
		case entry.IsDir() && file != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		return nil
	})
	return files, true
}

var markerLike = regexp.MustCompile(`@[\w-]+["'”’]?[ \t]*=`)

// isOurs reports whether a file in a folder has a block or an "@extends". Of one that cannot be parsed, only its text can tell.
func (c *Config) isOurs() bool {
	if c.root == nil || c.broken {
		return markerLike.MatchString(c.top.Text) || c.top.Text == ""
	}
	return len(c.extended) > 0 || len(c.Blocks()) > 0
}
