//go:build unix

package builder_test

import (
	"archive/zip"
	"bytes"
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/cli/internal/builder"
	"github.com/regimen/regimen/cli/internal/identity"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/testenv"
)

const (
	checkout  = "../../.."
	oldBinary = "\x7fELF, the old binary"
)

// registering returns a package that runs a statement as it starts.
func registering(statement string) string {
	return fmt.Sprintf("package p\nimport %q\nfunc init() { %s }\n", catalog.Module+"/registry", statement)
}

func function(name string) string {
	return registering(fmt.Sprintf(`registry.RegisterFunction(%q, "", func(struct{}) (int64, error) { return 1, nil })`, name))
}

// modules are the plugins of these tests, by the names of their files.
var modules = map[string]string{
	"my plugins/one/go.mod":      "module example.com/one\ngo 1.26\nrequire " + catalog.Module + " v0.0.0\nreplace " + catalog.Module + " => ../gone",
	"my plugins/one/one.go":      function("one.f"),
	"my plugins/one/cmd/main.go": "package main\nfunc main() {}",
	"rival/go.mod":               "module example.com/rival\ngo 1.26",
	"rival/rival.go":             function("one.f"),
	"two/go.mod":                 "module example.com/two/v2\ngo 1.26\nrequire example.com/helper v0.0.0\nreplace example.com/helper => ../helper",
	"two/two.go":                 "package two\nimport _ \"example.com/two/v2/inner\"",
	"two/inner/inner.go":         "package inner\nimport helper \"example.com/helper\"\nfunc init() { println(\"hello\"); helper.Register() }",
	"two/kinds/kinds.go":         registering(`registry.New[error]("errors", "")`),
	"two/idle/idle.go":           registering(`_ = registry.Default()`),
	"two/broken/broken.go":       registering(`registry.Regster()`),
	"helper/go.mod":              "module example.com/helper\ngo 1.26",
	"helper/helper.go":           strings.Replace(function("two.f"), "func init", "func Register", 1),
	"other/go.mod":               "module example.com/other\nreplace example.com/helper => ../rival",
	"other/other.go":             "package other",
	"bare/bare.go":               "package bare",
	"go.work":                    "go 1.26\nuse ./absent",
	"out/acme":                   oldBinary,
}

// site is a folder with the plugins and an old binary, on a machine with no network.
type site struct{ dir, temporary string }

func newSite(t *testing.T) site {
	t.Helper()
	s := site{dir: t.TempDir(), temporary: t.TempDir()}
	files := fstest.MapFS{}
	for name, text := range modules {
		files[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	require.NoError(t, os.CopyFS(s.dir, files))
	t.Setenv("TMPDIR", s.temporary)
	t.Setenv("GOPROXY", "off")
	return s
}

func (s site) request(t *testing.T, with ...string) builder.Request {
	t.Helper()
	request := builder.Request{Output: filepath.Join(s.dir, "out", "acme"), RegimenFolder: checkout, Note: t.Logf}
	for _, text := range with {
		plugin, err := builder.ParsePlugin(text, s.dir)
		require.NoError(t, err)
		request.Plugins = append(request.Plugins, plugin)
	}
	return request
}

// build also requires that nothing is left over, and that a failure keeps the old binary.
func (s site) build(ctx context.Context, t *testing.T, request builder.Request) error {
	t.Helper()
	err := builder.Build(ctx, request)
	temporary, _ := os.ReadDir(s.temporary)
	assert.Empty(t, temporary)
	outputs, _ := os.ReadDir(filepath.Join(s.dir, "out"))
	assert.Len(t, outputs, 1)
	if err != nil {
		old, _ := os.ReadFile(filepath.Join(s.dir, "out", "acme"))
		assert.Equal(t, oldBinary+"\n", string(old))
	}
	return err
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).Output()
	require.NoError(t, err)
	return string(out)
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it links a binary")
	}
}

func TestPluginsInFoldersBuildOfflineWhateverTheUsersSettings(t *testing.T) {
	skipIfShort(t)
	s := newSite(t)
	t.Setenv("GOWORK", filepath.Join(s.dir, "go.work"))
	t.Setenv("GOFLAGS", "-mod=vendor -modfile=absent.mod -buildvcs=true '-ldflags=-s -w'")
	request := s.request(t, "example.com/one@v1.2.0=my plugins/one", "example.com/two/v2=two", "example.com/two/v2/kinds=two/kinds", "example.com/two/v2/inner")
	require.NoError(t, s.build(t.Context(), t, request))

	want := fmt.Sprintf("acme version (devel)\nPlugins:\n  example.com/one v1.2.0 => %s\n  example.com/two/v2 (devel) => %s\n",
		request.Plugins[0].Folder, request.Plugins[1].Folder)
	assert.Equal(t, want, run(t, request.Output, "--version"))
	declarations := run(t, request.Output, "list", "--format", "components")
	assert.Contains(t, declarations, "[calc.\"two.f\"]\nplugin = \"example.com/two/v2/inner\"")
	assert.Contains(t, declarations, `[errors."@registry"]`)
	info, err := buildinfo.ReadFile(request.Output)
	require.NoError(t, err)
	assert.Contains(t, info.Settings, debug.BuildSetting{Key: "-ldflags", Value: "-s -w"})
}

func TestTwoPluginsThatClaimOneNameAreBothNamed(t *testing.T) {
	skipIfShort(t)
	s := newSite(t)
	err := s.build(t.Context(), t, s.request(t, "example.com/one=my plugins/one", "example.com/rival=rival"))
	require.ErrorContains(t, err, "calc/one.f is registered twice: by example.com/one (one.go:3) and by example.com/rival (rival.go:3)")
	assert.NotRegexp(t, "panic|goroutine", err.Error())
}

func TestAPluginThatRegistersNothingIsNamed(t *testing.T) {
	testenv.SkipOutsideCI(t)
	s := newSite(t)
	err := s.build(t.Context(), t, s.request(t, "example.com/two/v2=two", "example.com/two/v2/idle=two"))
	require.ErrorContains(t, err, "the plugin example.com/two/v2/idle registers nothing")
	assert.Equal(t, 1, strings.Count(err.Error(), "registers nothing"))
}

func TestFaultyPlugins(t *testing.T) {
	for want, with := range map[string][]string{
		"example.com/one/cmd is a main package":                {"example.com/one/cmd=my plugins/one"},
		"example.com/one/absent cannot be loaded":              {"example.com/one/absent=my plugins/one"},
		"cannot fetch example.com/absent@v1.0.0":               {"example.com/absent@v1.0.0"},
		"there is no folder":                                   {"example.com/one=absent"},
		"it has no go.mod; `go mod init` makes one":            {"example.com/bare=bare"},
		"has the module example.com/two/v2, which has no such": {"example.com/two=two"},
		"example.com/rival is given twice":                     {"example.com/rival=rival", "example.com/rival@v1.0.0"},
		"one plugin replaces example.com/helper by":            {"example.com/two/v2=two", "example.com/other=other"},
		"does not compile:\n# example.com/two/v2/broken\n/":    {"example.com/two/v2/broken=two"},
	} {
		t.Run(want, func(t *testing.T) {
			s := newSite(t)
			assert.ErrorContains(t, s.build(t.Context(), t, s.request(t, with...)), want)
		})
	}
}

func TestARegimenThatCannotBeHadAsksForTheFlag(t *testing.T) {
	for want, own := range map[string]debug.Module{
		"version is (devel)":                  {Version: "(devel)"},
		"never committed":                     {Version: "v1.0.0+dirty"},
		"cannot fetch regimen v0.0.1":         {Version: "v0.0.1"},
		"cannot fetch regimen v0.0.2":         {Version: "v0.0.1", Replace: &debug.Module{Path: "example.com/fork", Version: "v0.0.2"}},
		"came from the folder " + checkout:    {Version: "v0.0.1", Replace: &debug.Module{Path: checkout, Version: "(devel)"}},
		"came from the folder /absent/folder": {Version: "v0.0.1", Replace: &debug.Module{Path: "/absent/folder", Version: "(devel)"}},
	} {
		s := newSite(t)
		own.Path = catalog.Module
		request := s.request(t, "example.com/rival=rival")
		request.RegimenFolder = ""
		request.Running = identity.Binary{Info: &debug.BuildInfo{Deps: []*debug.Module{&own}}}
		err := s.build(t.Context(), t, request)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "--regimen FOLDER")
	}
}

func TestAFolderThatIsNoCheckoutAsksForOne(t *testing.T) {
	for _, folder := range []string{"bare", "rival", "absent"} {
		s := newSite(t)
		request := s.request(t, "example.com/rival=rival")
		request.RegimenFolder = filepath.Join(s.dir, folder)
		err := s.build(t.Context(), t, request)
		require.ErrorContains(t, err, "give the folder of a checkout of regimen")
		assert.NotContains(t, err.Error(), "go mod init")
	}
}

func TestATildeIsTheHomeFolder(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for folder, want := range map[string]string{"~": "/home/me", "~/lab": "/home/me/lab", "~lab": "/~lab", "./~/lab": "/~/lab"} {
		plugin, err := builder.ParsePlugin("example.com/lab="+folder, "/")
		require.NoError(t, err)
		assert.Equal(t, want, plugin.Folder)
	}
	t.Setenv("HOME", "")
	_, err := builder.ParsePlugin("example.com/lab=~/lab", "/")
	assert.ErrorContains(t, err, `cannot expand "~"`)
}

func TestOnlyAProgramOrAnEmptyFileIsReplaced(t *testing.T) {
	const refused, passed = "is not an executable program", "there is no folder"
	dosHeader := "MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00"
	for name, c := range map[string]struct{ content, want string }{
		"config":           {"steps = 1\n", refused},
		"script":           {"#!/bin/sh\n", refused},
		"one byte":         {"M", refused},
		"text with MZ":     {strings.Repeat("MZ = 1\n", 20), refused},
		"half a PE header": {dosHeader, refused},
		"empty":            {"", passed},
		"Linux":            {"\x7fELF\x02", passed},
		"macOS":            {"\xcf\xfa\xed\xfe\x0c", passed},
		"Windows":          {dosHeader + "PE\x00\x00", passed},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			request := s.request(t, "example.com/one=absent") // The build ends there, before it links anything.
			request.Output = filepath.Join(s.dir, "old")
			require.NoError(t, os.WriteFile(request.Output, []byte(c.content), 0o700))
			assert.ErrorContains(t, s.build(t.Context(), t, request), c.want)
		})
	}
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	s := newSite(t)
	ctx, interrupt := context.WithCancel(t.Context())
	request := s.request(t, "example.com/rival=rival")
	request.Note = func(string, ...any) { interrupt() }
	assert.EqualError(t, s.build(ctx, t, request), "the build was interrupted")
}

func TestABinaryForAnotherMachine(t *testing.T) {
	testenv.SkipOutsideCI(t)
	s := newSite(t)
	t.Setenv("GOOS", "linux")
	t.Setenv("GOARCH", "arm64")
	request := s.request(t, "example.com/rival=rival")
	require.NoError(t, s.build(t.Context(), t, request))
	info, err := buildinfo.ReadFile(request.Output)
	require.NoError(t, err)
	assert.Contains(t, info.Settings, debug.BuildSetting{Key: "GOARCH", Value: "arm64"})
}

// proxyOf returns a folder that serves versions of example.com/one/v2, whose package fns has a function that is named after the version.
func proxyOf(t *testing.T, versions ...string) string {
	t.Helper()
	const path = "example.com/one/v2"
	goMod := "module " + path + "\ngo 1.26\nrequire " + catalog.Module + " v0.0.0\n"
	files := fstest.MapFS{path + "/@v/list": {Data: []byte(strings.Join(versions, "\n"))}}
	for _, version := range versions {
		var archive bytes.Buffer
		writer := zip.NewWriter(&archive)
		for name, text := range map[string]string{"go.mod": goMod, "fns/fns.go": function("one." + strings.ReplaceAll(version, ".", "_"))} {
			entry, err := writer.Create(path + "@" + version + "/" + name)
			require.NoError(t, err)
			_, err = entry.Write([]byte(text))
			require.NoError(t, err)
		}
		require.NoError(t, writer.Close())
		files[path+"/@v/"+version+".info"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"Version": %q}`, version)}
		files[path+"/@v/"+version+".mod"] = &fstest.MapFile{Data: []byte(goMod)}
		files[path+"/@v/"+version+".zip"] = &fstest.MapFile{Data: archive.Bytes()}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	return dir
}

func TestPluginsThatAreFetched(t *testing.T) {
	testenv.SkipOutsideCI(t)
	proxy := proxyOf(t, "v2.0.0", "v2.1.0")
	// The made-up versions must stay out of the real module cache, which only serves the dependencies.
	dependencies := strings.TrimSpace(run(t, "go", "env", "GOMODCACHE")) + "/cache/download"
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOFLAGS", "-modcacherw -trimpath")
	for query, version := range map[string]string{"@v2.0.0": "v2.0.0", "": "v2.1.0"} {
		s := newSite(t)
		t.Setenv("GOPROXY", "file://"+proxy+",file://"+dependencies)
		request := s.request(t, "example.com/one/v2/fns"+query, "example.com/rival=rival")
		require.NoError(t, s.build(t.Context(), t, request))
		assert.Contains(t, run(t, request.Output, "--version"), "\n  example.com/one/v2 "+version+"\n")
		assert.Contains(t, run(t, request.Output, "list", "calc"), "one."+strings.ReplaceAll(version, ".", "_"))
	}
}
