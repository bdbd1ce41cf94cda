package annotate

import "cmp"

const manual = "https://github.com/regimen/regimen/blob/main/docs/lint.md"

// rule describes a code, with the three texts that GitHub requires of a SARIF rule.
func rule(code string) object {
	summary := cmp.Or(summaries[code], "The check "+code+", of regimen or of a plugin, found a fault in a config.")
	help := summary + " The message of each finding has the details. The codes of regimen are explained at " + manual
	return object{
		"id":               code,
		"shortDescription": object{"text": plainText(summary)},
		"fullDescription":  object{"text": plainText(summary)},
		"help":             object{"text": plainText(help)},
	}
}

// summaries says what each code finds. A code that is not here, such as a plugin's, gets a general description.
var summaries = map[string]string{
	"bad-block":          "A block is malformed.",
	"bad-declaration":    "A file that declares components has a mistake.",
	"bad-extends":        "The base of a config cannot be followed.",
	"bad-override":       "An override cannot be applied.",
	"bad-reference":      "A reference is not written in any known form.",
	"bad-value":          "A value breaks a rule of its parameter.",
	"build-failed":       "A block cannot be built.",
	"calc":               "A calculation cannot be done.",
	"cycle":              "References, or files that extend each other, form a circle.",
	"dangling-reference": "A reference names a key that does not exist.",
	"deprecated":         "A component has been replaced by another.",
	"duplicate-key":      "A key is defined twice.",
	"encoding":           "A file is not in an encoding that regimen reads.",
	"length-mismatch":    "The length that lint was given differs from that of the run block.",
	"shifted-clock":      "A schedule that counts a run's samples, tokens or epochs is not given the run's own steps.",
	"ends-early":         "The rate is spent while the run goes on.",
	"ends-late":          "The run stops before the rate has finished its decay.",
	"indivisible-stage":  "A stage of a ramp cannot be divided into whole microbatches.",
	"limit":              "A config goes past a limit on its size.",
	"missing-parameter":  "A required parameter is absent.",
	"near-miss":          "A new key or name is one keystroke from a known one.",
	"needs-data":         "A value needs sizes that the program has not given.",
	"needs-plugin":       "A value can be worked out only by a binary that has a plugin's code.",
	"negative-value":     "A schedule drops below zero during the run.",
	"never-reached":      "A part of a schedule lies past the end of the run.",
	"no-effect":          "A parameter does nothing, because another overrules it, or a trial of a sweep repeats another.",
	"placeholder":        "A value is a placeholder that was never filled in.",
	"source-repeated":    "A run goes through a source of a mixture more than four times.",
	"syntax":             "A file is not valid TOML.",
	"type-changed":       "An override puts text in place of a value of another type.",
	"unknown-name":       "A registry has no component of that name.",
	"unknown-parameter":  "A block has a key that is not a parameter of its component.",
	"unknown-registry":   "A block names a registry that does not exist.",
	"unreadable":         "A file cannot be read.",
	"unset-env":          "An environment variable is not set.",
	"warmup-skipped":     "A warm-up is hidden by the schedule around it.",
	"warmup-too-long":    "A warm-up or a ramp is too long for its schedule or for the run.",
	"weights-sum":        "The weights of a mixture look like shares, but do not add up to 1.",
	"wrong-direction":    "A schedule moves the opposite way to the one that was meant.",
	"wrong-type":         "A value has the wrong type.",
}
