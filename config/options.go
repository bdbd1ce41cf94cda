package config

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/internal/workspace/project"
	"github.com/regimen/regimen/registry"
)

// An Option adjusts how a config is loaded or linted.
type Option struct{ apply func(*settings) }

type settings = workspace.Options

func settingsOf(options []Option) settings {
	s := settings{Options: engine.Options{Set: catalog.Default, LookupEnv: os.LookupEnv}}
	for _, option := range options {
		if option.apply != nil {
			option.apply(&s)
		}
	}
	return s
}

// Override sets values, in order, before references are resolved. Each is
// path=value, for a key that exists or a parameter of a block, or +path=value, which adds a key,
// or ~path, which removes one.
func Override(assignments ...string) Option {
	return Option{func(s *settings) { s.Overrides = append(s.Overrides, compose.Typed(assignments...)...) }}
}

// Use brings in more files, in order, before any override applies. Each of uses has one of these forms:
//
//   - "model=large" replaces the table model by the file model/large.toml, beside the top file.
//   - "optimizer.lr=schedules/wsd.toml" replaces a table by any file whose name ends in ".toml".
//   - "debug.toml" lays a file over the whole config.
//
// The last two start at the working directory, or at the root of an [FS]. A "+" before a key path adds the key.
func Use(uses ...string) Option {
	return Option{func(s *settings) { s.Uses = append(s.Uses, uses...) }}
}

// Output gives the job's folder, which is the value of ${job:output}. Without it, a value that uses that cannot be resolved.
func Output(folder string) Option {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	return Option{func(s *settings) { s.Job.Output = folder }}
}

// FS reads config files, and the relative paths in them, from fsys.
func FS(fsys fs.FS) Option { return Option{func(s *settings) { s.Files.FS = fsys }} }

// Components looks blocks up in set, and not in [registry.Default].
func Components(set *registry.Set) Option {
	return Option{func(s *settings) { s.Set = catalogOf(set) }}
}

func catalogOf(set *registry.Set) *catalog.Set {
	return (*catalog.Set)(cmp.Or(set, registry.Default()))
}

// AllowUnknown passes over blocks whose registry or name is unknown, and still checks the known ones inside them.
func AllowUnknown() Option { return Option{func(s *settings) { s.AllowUnknown = true }} }

// Env looks up environment variables with lookup, and not with [os.LookupEnv].
func Env(lookup func(name string) (value string, set bool)) Option {
	return Option{func(s *settings) { s.LookupEnv = lookup }}
}

// Steps tells lint the run's length. Without it, [StepsAt] or a run block, rules about the length stay silent.
func Steps(steps int64) Option { return lengthOption(steps, "") }

// StepsAt tells lint the key that holds the run's length, such as "training.steps".
func StepsAt(path string) Option { return lengthOption(0, path) }

func lengthOption(steps int64, path string) Option {
	return Option{func(s *settings) {
		s.Steps = steps
		s.StepsPath = path
	}}
}

// Project applies the nearest .regimen.toml, from the config's folder up to the top of its git checkout, as the
// commands do. Other options win over that file. Without this option no project file is read. See docs/reference/projects.md.
func Project() Option { return Option{func(s *settings) { s.Projects = &project.Finder{} }} }

// Overlays lays a project's overlays over its plain files, as the commands lint, eval, plot and plan do.
// A plain file is another program's TOML, which a [[plain]] entry of the project file lists, and an overlay is
// a config that the entry names. The result has keys that the program which reads the file never sees.
//
// It is an error to give Overlays without [Project].
func Overlays() Option { return Option{func(s *settings) { s.Overlays = true }} }
