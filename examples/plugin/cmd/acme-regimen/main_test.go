package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"acme-regimen": main}) }

func TestEveryCommandKnowsThePlugin(t *testing.T) {
	config, err := os.ReadFile("../../run.toml")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		return os.WriteFile(env.WorkDir+"/run.toml", config, 0o600)
	}})
}
