package annotate_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/cli/internal/annotate"
	"github.com/regimen/regimen/internal/syntax/diag"
)

func TestSARIFHasWhatGitHubAsksFor(t *testing.T) {
	log, err := json.Marshal(annotate.SARIF(diag.List{
		{At: diag.Place{File: "a.toml", Line: 7, Column: 1, EndColumn: 1}, Code: "calc", Message: "${a} {0} }{"},
		{At: diag.Place{File: "a.toml", Line: 9, Column: 1}, Code: "acme-{odd}"},
	}, "v1"))
	require.NoError(t, err)
	for _, part := range []string{
		`"text":"${{a}} {{0}} }}{{"`,
		`"endLine":7`,
		`"shortDescription":{"text":"A calculation cannot be done."}`,
		`"fullDescription":{"text":"A calculation cannot be done."}`,
		`"help":{"text":"A calculation cannot be done. `,
		`"shortDescription":{"text":"The check acme-{{odd}}, `,
	} {
		assert.Contains(t, string(log), part)
	}
}
