package identity_test

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/cli/internal/identity"
	"github.com/regimen/regimen/internal/catalog"
)

func TestOnlyABinaryWithPluginsGoesByItsFilesName(t *testing.T) {
	for program, name := range map[string]string{
		"/opt/bin/acme":  "acme",
		"acme-1.2.EXE":   "acme-1.2",
		"größe":          "größe",
		"my tool;$(x)\n": "my_tool___x__",
		"":               "regimen",
	} {
		assert.Equal(t, name, identity.Binary{Program: program, Plugins: []string{"example.com/acme"}}.Name())
		assert.Equal(t, "regimen", identity.Binary{Program: program}.Name())
	}
}

func TestFullVersion(t *testing.T) {
	team := debug.Module{Path: "example.com/team", Version: "v9.0.0"}
	regimen := &debug.Module{Path: catalog.Module, Version: "v1.0.0"}
	replaced := func(by debug.Module) *debug.BuildInfo {
		return &debug.BuildInfo{Main: team, Deps: []*debug.Module{{Path: catalog.Module, Version: "v1.0.0", Replace: &by}}}
	}
	withPlugins := &debug.BuildInfo{Path: "example.com/team/cmd/tool", Main: team, Deps: []*debug.Module{
		regimen,
		{Path: "example.com/acme", Version: "v1.2.0"},
		{Path: "example.com/acme/v2", Version: "v2.0.0-00010101000000-000000000000", Replace: &debug.Module{Path: "/src/acme", Version: "(devel)"}},
		{Path: "example.com/acme2", Version: "v0.1.0", Replace: &debug.Module{Path: "example.com/fork", Version: "v0.2.0"}},
		{Path: "example.com/library", Version: "v3.0.0"},
	}}
	for _, c := range []struct {
		binary identity.Binary
		want   string
	}{
		{identity.Binary{}, "(devel)"},
		{identity.Binary{Info: &debug.BuildInfo{Main: *regimen}}, "v1.0.0"},
		{identity.Binary{Info: replaced(debug.Module{Path: "../regimen", Version: "(devel)"})}, "(devel)"},
		{identity.Binary{Info: replaced(debug.Module{Path: "example.com/fork", Version: "v1.0.1"})}, "v1.0.1"},
		{
			identity.Binary{Info: withPlugins, Plugins: []string{"example.com/acme", "example.com/acme/more", "example.com/acme/v2/more", "example.com/acme2", "main"}},
			`v1.0.0
Plugins:
  example.com/acme v1.2.0
  example.com/acme/v2 (devel) => /src/acme
  example.com/acme2 v0.1.0 => example.com/fork v0.2.0
  example.com/team v9.0.0`,
		},
	} {
		assert.Equal(t, c.want, c.binary.FullVersion())
	}
}

func TestHasPlugin(t *testing.T) {
	info := &debug.BuildInfo{Deps: []*debug.Module{{Path: "example.com/bundle"}, {Path: "example.com/acme/v2"}}}
	binary := identity.Binary{Info: info, Plugins: []string{"example.com/acme/v2/schedules"}}
	assert.True(t, binary.HasPlugin("example.com/acme/v2"))
	assert.True(t, binary.HasPlugin("example.com/bundle/all"), "it may only import the packages that register")
	assert.False(t, binary.HasPlugin("example.com/acme"))
	assert.False(t, binary.HasPlugin("example.com/bundles"))
	assert.False(t, identity.Binary{Info: info}.HasPlugin("example.com/bundle"), "nothing has registered")
	assert.True(t, identity.Binary{Plugins: []string{"example.com/acme"}}.HasPlugin("example.com/acme"))
}
