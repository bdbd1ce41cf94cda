package parquet_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers/manifest"
)

func TestReadsWhatPyarrowWrites(t *testing.T) {
	dir := t.TempDir()
	write := exec.Command(testenv.Tool(t, "python"), "testdata/write.py", dir)
	write.Stderr = os.Stderr
	out, err := write.Output()
	require.NoError(t, err)
	var cases []struct {
		File, Field, Error string
		Sizes              []float64
	}
	require.NoError(t, json.Unmarshal(out, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.File, func(t *testing.T) {
			path := registry.NewPath(nil, filepath.Join(dir, c.File))
			sizes, err := readWith(t.Context(), manifest.V1Params{Path: path, Fields: []string{c.Field}})
			if c.Error != "" {
				require.ErrorContains(t, err, c.Error)
				return
			}
			require.NoError(t, err)
			require.Equal(t, c.Sizes, sizes)
		})
	}
}
