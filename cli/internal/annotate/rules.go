package annotate

import (
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
)

const manual = "https://github.com/regimen/regimen/blob/main/docs/reference/lint-codes.md"

// rule describes a code, with the three texts that GitHub requires of a SARIF rule.
func rule(code string) object {
	summary := cmp.Or(diag.RuleOf(code).Summary, "The check "+code+", of a plugin, found a fault in a config.")
	firstSentence := strings.SplitAfter(summary, ". ")[0]
	help := summary + " The message of each finding has the details. The codes of regimen are explained at " + manual
	return object{
		"id":               code,
		"shortDescription": object{"text": plainText(strings.TrimSpace(firstSentence))},
		"fullDescription":  object{"text": plainText(summary)},
		"help":             object{"text": plainText(help)},
	}
}
