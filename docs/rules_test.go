package docs_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/regimen/regimen/config" // It links the rules about a config as a whole.
	"github.com/regimen/regimen/internal/syntax/diag"
)

func TestTheTablesOfCodesAreCurrent(t *testing.T) {
	page := read(t, "lint.md")
	for kind, isWarning := range map[string]bool{"warnings": true, "errors": false} {
		table := "| Code | What it finds |\n|---|---|\n"
		for _, rule := range diag.Rules() {
			if rule.IsWarning == isWarning {
				table += fmt.Sprintf("| `%s` | %s |\n", rule.Code, rule.Summary)
			}
		}
		at := regexp.MustCompile(`(?s)<!-- ` + kind + `: .*?-->\n(.*?)<!-- end -->`).FindStringSubmatchIndex(page)
		require.NotNil(t, at)
		page = page[:at[2]] + "\n" + table + "\n" + page[at[3]:]
	}
	current(t, "lint.md", page)
}

func TestEveryRuleHasAnExampleAndEveryExampleARule(t *testing.T) {
	shown := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?:warning|error)\[([a-z-]+)\]`).FindAllStringSubmatch(read(t, "lint.md"), -1) {
		shown[match[1]] = true
		assert.NotEmpty(t, diag.RuleOf(match[1]).Summary, match[1])
	}
	for _, rule := range diag.Rules() {
		assert.True(t, shown[rule.Code], rule.Code)
	}
}
