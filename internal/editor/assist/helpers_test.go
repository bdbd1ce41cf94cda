package assist_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/editor/assist"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/runs" // It has the functions.
	"github.com/regimen/regimen/schedules"
	_ "github.com/regimen/regimen/sweeps"
)

type knobParams struct {
	Gain   float64 `default:"0.5" validate:"gt=0,lte=1" doc:"How *much* of __it__, <b>."`
	Size   int64   `doc:"The size."`
	Mode   string  `default:"fast" validate:"oneof=fast slow"`
	Bits   []int64 `default:"[8]" validate:"dive,oneof=8 16"`
	On     bool    `default:"false"`
	Limits struct {
		Low int64 `default:"2" doc:"The least."`
	}
	Rate schedules.Schedule `default:"1.0"`
}

// testSet has the built-ins, and the registry "parts".
var testSet = func() *catalog.Set {
	set := registry.Default().Clone()
	parts := registry.New[*knobParams]("parts", "Parts for tests.")
	build := func(p knobParams) (*knobParams, error) { return &p, nil }
	registry.Register(parts, "knob.v1", "An old knob.", build, registry.Into(set), registry.Deprecated("knob.v2"))
	registry.Register(parts, "knob.v2", "A knob.", build, registry.Into(set))
	return (*catalog.Set)(set)
}()

const knob = "[k]\n'@parts' = 'knob.v2'\n"

// secret is the value of every environment variable but NAME, which names a component.
const secret = "8675309"

func lookupEnv(name string) (string, bool) {
	if name == "NAME" {
		return "knob.v2", true
	}
	return secret, true
}

// files is the texts of a folder by name. The file under test is main.toml, in which a bar marks the cursor.
// If there is an heir.toml, it extends main.toml in its table part.
type files map[string]string

func mainOnly(text string) files { return files{"main.toml": text} }

func (texts files) open(t testing.TB) (file assist.File, cursor int) {
	t.Helper()
	dir := t.TempDir()
	cursor = strings.Index(texts["main.toml"], "|")
	for name, text := range texts {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(strings.Replace(text, "|", "", 1)), 0o644))
	}
	load := func(name string) *engine.Config {
		return engine.Resolve(compose.Load(compose.Files{}, filepath.Join(dir, name)), engine.Options{Set: testSet, LookupEnv: lookupEnv})
	}
	views := []assist.View{{Config: load("main.toml")}}
	if _, hasHeir := texts["heir.toml"]; hasHeir {
		views = append(views, assist.View{Config: load("heir.toml"), Mount: []string{"part"}})
	}
	return assist.File{Source: views[0].Config.Top, Views: slices.Values(views), Set: testSet}, cursor
}

// shown returns "FILE:LINE TEXT" for each place.
func shown(places []assist.Place) (lines []string) {
	for _, p := range places {
		line, _ := p.Source.Position(p.Span.Start)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s:%d %s", filepath.Base(p.Source.ID()), line, p.Source.Slice(p.Span))))
	}
	return lines
}
