package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

func TestSARIFMeetsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(testenv.SARIFSchema(t))
	require.NoError(t, err)
	oddName := filepath.Join(t.TempDir(), "a b#é.toml")
	require.NoError(t, os.WriteFile(oddName, []byte("a = 1"), 0o600))
	for name, args := range map[string][]string{
		"no findings":    {oddName},
		"an override":    {oddName, "--set", "b=1"},
		"a missing file": {"a:b.toml"},
		"the lint cases": {"../../testdata/lint", "--steps", "1000"},
	} {
		t.Run(name, func(t *testing.T) {
			out, _ := exec.Command("regimen", append([]string{"lint", "--format", "sarif"}, args...)...).Output()
			log, err := jsonschema.UnmarshalJSON(bytes.NewReader(out))
			require.NoError(t, err)
			require.NoError(t, schema.Validate(log))
		})
	}
}
