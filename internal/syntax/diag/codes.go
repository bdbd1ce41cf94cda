package diag

// The stable codes of errors, and of the warnings that belong to no component.
const (
	Unreadable        = "unreadable"
	Encoding          = "encoding"
	Syntax            = "syntax"
	DuplicateKey      = "duplicate-key"
	Limit             = "limit"
	BadExtends        = "bad-extends"
	BadOverride       = "bad-override"
	BadReference      = "bad-reference"
	DanglingReference = "dangling-reference"
	Cycle             = "cycle"
	Calc              = "calc"
	UnsetEnv          = "unset-env"
	BadBlock          = "bad-block"
	UnknownRegistry   = "unknown-registry"
	UnknownName       = "unknown-name"
	UnknownParameter  = "unknown-parameter"
	MissingParameter  = "missing-parameter"
	WrongType         = "wrong-type"
	BadValue          = "bad-value"
	BuildFailed       = "build-failed"
	BadDeclaration    = "bad-declaration"
	Unconvertible     = "unconvertible"
	Deprecated        = "deprecated"
	NearMiss          = "near-miss"
)
