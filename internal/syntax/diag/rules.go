package diag

import (
	"maps"
	"slices"
	"strings"
)

// Rule is one kind of mistake. SARIF and the manual's tables of codes are written from the rules.
type Rule struct {
	// Code is stable. It is what "# regimen:ignore" takes.
	Code string
	// Summary says what the rule finds, in Markdown. Its first sentence can stand alone.
	Summary   string
	IsWarning bool
}

var rules = map[string]Rule{}

// DefineWarning adds the rule of a warning, and returns its code. Call it beside the rule's check, as a package starts.
func DefineWarning(code, summary string) string {
	rules[code] = Rule{Code: code, Summary: summary, IsWarning: true}
	return code
}

func defineError(code, summary string) string {
	rules[code] = Rule{Code: code, Summary: summary}
	return code
}

// RuleOf returns the rule of a code. A plugin's code has the zero Rule.
func RuleOf(code string) Rule { return rules[code] }

// Rules returns all the rules, by code.
func Rules() []Rule {
	return slices.SortedFunc(maps.Values(rules), func(a, b Rule) int { return strings.Compare(a.Code, b.Code) })
}

// The errors have no check of their own: a stage finds them as it does its work.
var (
	Unreadable        = defineError("unreadable", "A file cannot be read.")
	Encoding          = defineError("encoding", "A file is neither UTF-8 nor UTF-16 with a byte-order mark.")
	Syntax            = defineError("syntax", "A file is not valid TOML, YAML or JSON.")
	DuplicateKey      = defineError("duplicate-key", "A key is defined twice.")
	Limit             = defineError("limit", "A config goes past a limit on its size.")
	BadExtends        = defineError("bad-extends", "The base of a config cannot be followed.")
	BadOverride       = defineError("bad-override", "An override cannot be applied.")
	BadReference      = defineError("bad-reference", "A reference is not written in any known form.")
	DanglingReference = defineError("dangling-reference", "A reference names a key that does not exist.")
	Cycle             = defineError("cycle", "References, or files that extend each other, form a circle.")
	Calc              = defineError("calc", "A calculation cannot be done.")
	BadBlock          = defineError("bad-block", "A block is malformed, as when it has two `@` keys.")
	UnknownRegistry   = defineError("unknown-registry", "A block names a registry that does not exist.")
	UnknownName       = defineError("unknown-name", "A registry has no component of that name.")
	UnknownParameter  = defineError("unknown-parameter", "A key is no parameter of its block, or is not in a plain file's schema.")
	MissingParameter  = defineError("missing-parameter", "A required parameter or a required value is absent.")
	WrongType         = defineError("wrong-type", "A value has the wrong type.")
	BadValue          = defineError("bad-value", "A value has the right type, but breaks a rule of its parameter.")
	BuildFailed       = defineError("build-failed", "A block is needed, but has no code or its constructor failed.")
	NeedsData         = defineError("needs-data", "A value needs sizes that the program has not given.")
	BadDeclaration    = defineError("bad-declaration", "A declaration has a mistake, or does not match its plugin.")
	Unconvertible     = defineError("unconvertible", "A file cannot be converted to TOML. As a warning, it marks what would differ from Hydra.")
)

// These warnings come from a stage, or from the Lint methods of components in several packages.
var (
	UnsetEnv = DefineWarning("unset-env", "An environment variable is not set. "+
		"It may be set where the run starts, so lint only warns. For every other command this is an error.")
	NeedsPlugin = DefineWarning("needs-plugin", "A value needs the code of a plugin that is only declared. "+
		"For every command but lint this is an error.")
	Deprecated  = DefineWarning("deprecated", "A plugin has replaced a component with another.")
	TypeChanged = DefineWarning("type-changed", "An override puts quoted text in place of a value of another type.")
	NoEffect    = DefineWarning("no-effect", "A parameter does nothing, because another overrules it. "+
		"This includes a floor that the schedule never rises above, a rate that is used as a batch size, "+
		"and a trial of a sweep that has the fingerprint of an earlier one.")
	NeverReached  = DefineWarning("never-reached", "A phase, stage or milestone lies at or past the end of the run.")
	EndsEarly     = DefineWarning("ends-early", "The rate is spent while the run goes on.")
	WarmupTooLong = DefineWarning("warmup-too-long", "A warm-up or a ramp is too long for its schedule or the run.")
	WarmupSkipped = DefineWarning("warmup-skipped", "A warm-up is hidden by the schedule around it. "+
		"`constant_then.v1` passes on the step of the run, so its inner schedule does not start from step 0.")
	WrongUnit = DefineWarning("wrong-unit", "A length or a point is so small a part of the run that it must be in another unit, "+
		"such as a warm-up of 5 steps that was to be 5 epochs, or a stage at 21,000 tokens.")
	IndivisibleStage = DefineWarning("indivisible-stage", "A stage of a ramp cannot be divided into whole microbatches. "+
		"The run will fail there, unless it resumes past that stage. A final size that cannot be divided is an error.")
)

// These are the codes of rules of package lint, under which a stage or a component reports too.
const (
	NearMiss        = "near-miss"
	ImplausibleSize = "implausible-size"
)
