package config_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/catalog/schema"
	"github.com/regimen/regimen/registry"
)

const richDeclarations = `
[things.Plain]
adopted = true
given = ["model"]
values = { type = "int" }
params.pair = { type = "tuple", members = [{ type = "int" }, { type = "float", validate = "lt=1" }], default = [1, 0] }
params.size = { type = "union", members = [{ type = "string", choices = ["auto"] }, { type = "int" }], optional = true }
params.limit = { type = "int", nullable = true, default = 5 }
params.unset = { type = "int", validate = "gt=0", default = 0, optional = true }
params.head = { type = "table", params.width = { type = "int", default = 4, validate = "multiple_of=4" } }
params.rates = { type = "array", values = { type = "float", validate = "gt=0" }, validate = "min=1", optional = true }

[schedules."constant.v1"]
adopted = true
`

func TestRichDeclaredTypes(t *testing.T) {
	set := registry.Default().Clone()
	require.NoError(t, config.Declare(set, "rich.toml", []byte(richDeclarations)))
	_, err := json.Marshal(schema.Of((*catalog.Set)(set)))
	require.NoError(t, err)

	for line, message := range map[string]string{
		`size = "auto"`:     "",
		`limit = "${null}"`: "",
		`other = 3`:         "",
		`[lr]` + "\n" + `"@schedules" = "constant.v1"` + "\nrate = 1": "",
		`other = "x"`:    "it.other must be an integer",
		`model = 1`:      "it.model is given by the program",
		`pair = [1]`:     "it.pair must have exactly 2 items",
		`pair = [1, 1]`:  "it.pair.1 must be less than 1",
		`size = true`:    `it.size must be "auto" or an integer`,
		`size = "atuo"`:  `it.size must be "auto" or an integer, but`,
		`unset = 0`:      "it.unset must be greater than 0",
		`head.width = 6`: "it.head.width must be a multiple of 4",
		`rates = []`:     "it.rates must have at least 1 item",
		`rates = [0]`:    "it.rates.0 must be greater than 0",
	} {
		t.Run(line, func(t *testing.T) {
			cfg, err := config.Parse("run.toml", []byte("[it]\n\"@things\" = \"Plain\"\n"+line), config.Components(set))
			if err == nil {
				var anything map[string]any
				_, err = cfg.Resolve(&anything)
			}
			if message == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, message)
			}
		})
	}
}

func TestBadRichDeclarations(t *testing.T) {
	for line, message := range map[string]string{
		`params.a = { type = "tuple" }`:                           "a tuple needs members",
		`params.a = { type = "union", members = [1] }`:            "it must be a table",
		`params.a = { type = "int", members = [] }`:               "only for the type tuple or union",
		`params.a = { type = "int", choices = ["x"] }`:            `"x" is not an integer`,
		`params.a = { type = "int", choices = [1], default = 2 }`: "bad default",
		`params.a = { type = "int", validate = "multiple_of=0" }`: "is no rule",
		`params.a = { type = "array", values = { type = "?" } }`:  "is no type",
		`params.a = { type = "int" }` + "\n" + `given = ["a"]`:    "also among the params",
		`values = { type = "int", default = 1 }`:                  "this key is unknown",
	} {
		err := config.Declare(registry.Default().Clone(), "bad.toml", []byte("[things.\"a.v1\"]\n"+line))
		assert.ErrorContains(t, err, message, line)
	}
}
