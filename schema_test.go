package regimen_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/catalog/manual"
	"github.com/regimen/regimen/internal/catalog/schema"
	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/registry"
)

const nestedBlock = "[a.lr]\n\"@schedules\" = \"constant_then.v1\"\nrate = 1\nsteps = 5e2\nschedule = "

var schemaCases = map[string]struct {
	text  string
	valid bool
}{
	"a number for a schedule":    {nestedBlock + "0.5", true},
	"a reference for a schedule": {nestedBlock + `"${shared}"`, true},
	"a reference for a number":   {nestedBlock + `{ "@schedules" = "constant.v1", rate = "${env:RATE}" }`, true},
	"a partial block":            {nestedBlock + `{ "@schedules" = "decaying.v1" }`, true},
	"an inherited name":          {nestedBlock + `{ decay = 0.1 }`, true},
	"an extending block":         {nestedBlock + `{ "@schedules" = "decaying.v1", "@extends" = ["a.toml"] }`, true},
	"a block with only":          {nestedBlock + `{ "@schedules" = "decaying.v1", "@extends" = { only = "a.toml" } }`, true},
	"a table with only":          {`t."@extends".only = []`, true},
	"a key besides only":         {`t."@extends".alone = []`, false},
	"another program's block":    {"\"@layers\" = \"Relu.v1\"\nwidth = 3", true},
	"a misspelt parameter":       {nestedBlock + `{ "@schedules" = "decaying.v1", decai = 0.1 }`, false},
	"a value out of range":       {nestedBlock + `{ "@schedules" = "decaying.v1", decay = -1 }`, false},
	"a quoted number":            {nestedBlock + `{ "@schedules" = "decaying.v1", decay = "1" }`, false},
	"an unknown name":            {nestedBlock + `{ "@schedules" = "decaying.v9" }`, false},
	"the wrong kind":             {nestedBlock + `{ "@samplers" = "random.v1" }`, false},
	"a wrong word in an array":   {"[[s]]\n\"@samplers\" = \"packed.v1\"\noversize = \"drop\"", false},
	"a declared parameter":       {"\"@optimizers\" = \"Adam.v1\"\nbeta1 = 1.5", false},
}

// forEachSchemaCase also gives every example file, and the block that describe offers for each component.
func forEachSchemaCase(t *testing.T, accepts func(t *testing.T, text string) bool) {
	t.Helper()
	check := func(name, text string, valid bool) {
		t.Run(name, func(t *testing.T) { assert.Equal(t, valid, accepts(t, text)) })
	}
	for name, c := range schemaCases {
		check(name, c.text, c.valid)
	}
	for _, entry := range registry.Default().Entries() {
		check(entry.Name, manual.Block(entry), true)
	}
	require.NoError(t, fs.WalkDir(os.DirFS("."), "examples", func(file string, _ fs.DirEntry, err error) error {
		// These configs need the schema of the plugin's binary, and of the Python components that their script registers.
		hasOwnComponents := strings.Contains(file, "plugin/") || strings.Contains(file, "language_model/") ||
			strings.Contains(file, "lightning/configs/model/optimizer/")
		if err == nil && strings.HasSuffix(file, ".toml") && !hasOwnComponents {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			check(file, string(text), true)
		}
		return err
	}))
}

func schemaText(t *testing.T) []byte {
	t.Helper()
	declarations, err := os.ReadFile("examples/components/components.toml")
	require.NoError(t, err)
	set := registry.Default().Clone()
	require.NoError(t, config.Declare(set, "components.toml", declarations))
	text, err := json.Marshal(schema.Of((*catalog.Set)(set)))
	require.NoError(t, err)
	return text
}

func TestSchemaWithAValidator(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schemaText(t)))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	forEachSchemaCase(t, func(t *testing.T, text string) bool {
		var values map[string]any
		require.NoError(t, toml.Unmarshal([]byte(text), &values))
		asJSON, err := json.Marshal(values)
		require.NoError(t, err)
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		require.NoError(t, err)
		return schema.Validate(instance) == nil
	})
}

func TestSchemaWithTaplo(t *testing.T) {
	taplo, dir := testenv.Tool(t, "taplo"), t.TempDir()
	schema, file := filepath.Join(dir, "schema.json"), filepath.Join(dir, "case.toml")
	require.NoError(t, os.WriteFile(schema, schemaText(t), 0o600))
	forEachSchemaCase(t, func(t *testing.T, text string) bool {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		out, err := exec.Command(taplo, "check", "--schema", "file://"+schema, file).CombinedOutput()
		if err != nil {
			t.Logf("%s", out)
			assert.Contains(t, string(out), "┌─", "it points at a place, and has not failed to start")
		}
		return err == nil
	})
}
