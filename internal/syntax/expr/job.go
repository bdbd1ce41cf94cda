package expr

import (
	"cmp"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file gives ${job:output} and ${job:trial} their values.

// Job is what a config can know of the job that it is loaded for.
type Job struct {
	// Output is the absolute path of the job's folder, or "" if there is no job.
	Output string
	Trial  int64
}

type (
	outputRef struct{}
	trialRef  struct{}
)

// job reads the rest of a ${job:NAME} that began at start.
func (p *parser) job(start int) (part, error) {
	p.skipSpace()
	name := p.name()
	p.skipSpace()
	switch isClosed := p.accept("}"); {
	case isClosed && name == "output":
		return outputRef{}, nil
	case isClosed && name == "trial":
		if p.pins != nil {
			p.respell(start, strconv.FormatInt(p.pins.Trial, 10))
		}
		return trialRef{}, nil
	}
	return nil, &Error{Message: "a job reference is malformed", Hint: "write ${job:output} or ${job:trial}"}
}

func (outputRef) eval(e *evaluation) (*tree.Node, error) {
	folder := cmp.Or(e.scope.Job().Output, tree.JobOutput)
	return &tree.Node{Kind: tree.String, Value: folder, Ref: &tree.Ref{Masked: tree.JobOutput, Folder: folder}}, nil
}

func (trialRef) eval(e *evaluation) (*tree.Node, error) {
	return tree.NewScalar(e.scope.Job().Trial), nil
}
