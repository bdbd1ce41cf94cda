package registry_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
)

type owner interface{ String() string }

type named string

func (n named) String() string { return string(n) }

func constructorOf(name string) func(struct{}) (owner, error) {
	return func(struct{}) (owner, error) { return named(name), nil }
}

func TestAUsersOwnWinsOverAReplaceableNameOrRegistry(t *testing.T) {
	builtIn := registry.New[owner]("owners", "Built in.", registry.ReplaceableKind())
	users := registry.New[owner]("owners", "The user's.")
	for name, usersRegistry := range map[string]*registry.Registry[owner]{"the same registry": builtIn, "a registry of its own": users} {
		for _, userIsFirst := range []bool{false, true} {
			set := &registry.Set{}
			registerUsers := func() { registry.Register(usersRegistry, "x.v1", "", constructorOf("user"), registry.Into(set)) }
			if userIsFirst {
				registerUsers()
			}
			handle := registry.Register(builtIn, "x.v1", "", constructorOf("built-in"), registry.Into(set), registry.Replaceable())
			if !userIsFirst {
				registerUsers()
			}

			byName, err := usersRegistry.Build(set, "x.v1", nil)
			require.NoError(t, err)
			assert.Equal(t, "user", byName.String(), name)
			byHandle, err := handle.New(struct{}{})
			require.NoError(t, err)
			assert.Equal(t, "built-in", byHandle.String(), name)
			assert.Panics(t, registerUsers)
		}
	}
}
