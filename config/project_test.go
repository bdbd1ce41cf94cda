package config_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestTheProjectFileIsReadOnlyWhenAsked(t *testing.T) {
	files := config.FS(fstest.MapFS{
		".regimen.toml":    {Data: []byte("steps = ['steps']\nplain = [{files = 'jobs/*', overlay = 'over.toml'}]")},
		"over.toml":        {Data: []byte(`added = "${steps}"`)},
		"jobs/job.toml":    {Data: []byte("steps = 7\ntext = '${HOME}'")},
		"configs/run.toml": {Data: []byte("steps = 7")},
	})
	load := func(name string, options ...config.Option) *config.Config {
		cfg, err := config.Load(name, append(options, files)...)
		require.NoError(t, err)
		return cfg
	}
	length := func(options ...config.Option) int64 {
		steps, err := load("configs/run.toml", options...).RunLength()
		require.NoError(t, err)
		return steps
	}
	assert.EqualValues(t, 0, length())
	assert.EqualValues(t, 7, length(config.Project()))
	assert.EqualValues(t, 3, length(config.Steps(3), config.Project()))

	require.ErrorContains(t, load("jobs/job.toml").Check(), "HOME")
	require.NoError(t, load("jobs/job.toml", config.Project()).Check())
	assert.False(t, load("jobs/job.toml", config.Project()).Has("added"))
	assert.True(t, load("jobs/job.toml", config.Project(), config.Overlays()).Has("added"))

	result := config.LintFiles([]string{"."}, files, config.Project(), config.Overlays())
	assert.Empty(t, result.Diagnostics)
	assert.Equal(t, []string{"jobs/job.toml"}, result.Checked)
	assert.Equal(t, []string{"configs/run.toml"}, result.Skipped)
}

func TestOverlaysWithoutProjectIsAnError(t *testing.T) {
	const want = "the option Overlays needs the option Project"
	files := config.FS(fstest.MapFS{"jobs/job.toml": {Data: []byte("steps = 7")}})
	_, err := config.Load("jobs/job.toml", files, config.Overlays())
	assert.ErrorContains(t, err, want)
	_, err = config.Parse("job.toml", []byte("steps = 7"), config.Overlays())
	assert.ErrorContains(t, err, want)
	for _, path := range []string{"jobs/job.toml", "jobs"} {
		assert.ErrorContains(t, config.Lint([]string{path}, files, config.Overlays()), want, path)
	}

	_, err = config.Load("jobs/job.toml", files, config.Overlays(), config.Project())
	assert.NoError(t, err, "neither the order of the options matters, nor whether there is a project file")
}
