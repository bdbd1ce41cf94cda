package config_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
)

type resource interface{ Close() error }

type resourceParams struct {
	Name  string
	Inner resource `toml:"inner,optional"`
	Fail  string   `default:""`
}

type loggedResource struct {
	resourceParams
	log *[]string
}

var errStuck = errors.New("it is stuck")

func (r *loggedResource) Close() error {
	*r.log = append(*r.log, r.Name)
	if r.Fail == "close" {
		return errStuck
	}
	return nil
}

var resources = registry.New[resource]("resources", "Things to close.")

// resourceSet returns a set whose resources note their names in log when they are closed.
func resourceSet(log *[]string) *registry.Set {
	set := &registry.Set{}
	registry.Register(resources, "r.v1", "A resource.", func(p resourceParams) (resource, error) {
		switch p.Fail {
		case "build":
			return nil, fmt.Errorf("opening: %w, after %w", fs.ErrPermission, errStuck)
		case "delegate":
			return p.Inner, nil
		}
		return &loggedResource{p, log}, nil
	}, registry.Into(set))
	return set
}

func resolveResources(t *testing.T, log *[]string, overrides ...string) (*config.Graph, error) {
	t.Helper()
	files := mainOnly(`
a = { "@resources" = "r.v1", name = "a", inner = "${shared}" }
b = { "@resources" = "r.v1", name = "b", inner = "${shared}" }
shared = { "@resources" = "r.v1", name = "shared" }
unused = { "@resources" = "r.v1", name = "unused" }`)
	var dst struct{ A, B resource }
	return files.mustLoad(t, config.Components(resourceSet(log)), config.Override(overrides...)).Resolve(&dst)
}

func TestCloseGoesFromParentsToChildrenOnce(t *testing.T) {
	for override, want := range map[string][]string{
		"b.name=b":        {"b", "a", "shared"},
		"a.fail=delegate": {"b", "shared"},
		"b.fail=close":    {"b", "a", "shared"},
	} {
		var log []string
		graph, err := resolveResources(t, &log, override)
		require.NoError(t, err)
		require.Empty(t, log)
		err = graph.Close()
		assert.Equal(t, override == "b.fail=close", errors.Is(err, errStuck), override)
		require.NoError(t, graph.Close())
		assert.Equal(t, want, log, override)
	}
}

func TestAFailedConstructorClosesWhatWasBuilt(t *testing.T) {
	var log []string
	_, err := resolveResources(t, &log, "b.fail=build")
	oneFault(t, faultsIn(t, err), "build-failed", "b: opening: permission denied, after it is stuck")
	assert.ErrorIs(t, err, fs.ErrPermission)
	assert.Equal(t, []string{"a", "shared"}, log)

	_, err = resolveResources(t, &log, "b.fail=build", "a.fail=close")
	assert.ErrorContains(t, err, "cannot close a: it is stuck")

	log = nil
	inner := map[string]any{"@resources": "r.v1", "name": "inner"}
	_, err = resources.Build(resourceSet(&log), "r.v1", map[string]any{"name": "outer", "fail": "build", "inner": inner})
	require.Error(t, err)
	assert.Equal(t, []string{"inner"}, log)
}
