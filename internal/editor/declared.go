package editor

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/catalog/declare"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// declared is the binary's components together with those of [Options.Components].
type declared struct {
	set *catalog.Set
	// problems are those of the first faulty file.
	problems diag.List
}

func (s *Snapshot) declare() declared {
	if len(s.options.Components) == 0 {
		return declared{set: s.options.Configs.Set}
	}
	set := s.options.Configs.Set.Clone()
	for _, id := range s.options.Components {
		if problems := s.declareFile(set, id); len(problems) > 0 {
			return declared{set: set, problems: problems}
		}
	}
	return declared{set: set}
}

func (s *Snapshot) declareFile(set *catalog.Set, id string) diag.List {
	name, home := s.nameOf(id)
	source := s.files(home).Source(name)
	source.IsSettings = true
	data, err := s.files(home).Read(name)
	if err != nil {
		return diag.List{diag.In(source, tree.Span{}, diag.Unreadable, "cannot read %s: %v", name, err)}
	}
	problems := declare.File(set, source, data)
	for _, problem := range problems {
		problem.Incomplete = false // No config can supply what a declaration lacks.
	}
	return problems
}
