package config

import "github.com/regimen/regimen/internal/syntax/tree"

// Place is a range of text in a file or an override.
type Place struct {
	// File is named as in a [Diagnostic].
	File string
	// Line and Column are those of the first character. They count from 1, columns in characters.
	Line, Column int
	// EndLine and EndColumn are the position after the last character. An empty range ends where it starts.
	EndLine, EndColumn int
}

// Related is a further place that has a part in a mistake, such as the definition of a wrong value that a reference passed on.
type Related struct {
	Place   Place
	Message string
}

// Fix is a change of text that mends a mistake.
type Fix struct {
	// Message says what the change does, such as "write total_steps".
	Message string
	// Edits are all in one file. They do not overlap, and are to be made together.
	Edits []Edit
	// Safe is set if the fix mends an error of spelling or syntax, and nothing else can have been meant.
	// It speaks for this config alone. [FixAll] also checks the other configs that read the file.
	Safe bool
}

// Edit replaces the text at a place.
type Edit struct {
	Place   Place
	NewText string
}

// Related returns the further places that have a part in the mistake.
func (d Diagnostic) Related() []Related {
	if d.problem == nil {
		return nil
	}
	var related []Related
	for _, r := range d.problem.Related {
		related = append(related, Related{Place: placeOf(r.Source, r.Span), Message: r.Message})
	}
	return related
}

// Fix returns the change that the hint asks for, if the hint names one right edit of a file.
func (d Diagnostic) Fix() (Fix, bool) {
	if d.problem == nil || d.problem.Fix == nil {
		return Fix{}, false
	}
	fix := Fix{Message: d.problem.Fix.Message, Safe: d.problem.Fix.Safe}
	for _, edit := range d.problem.Fix.Edits {
		fix.Edits = append(fix.Edits, Edit{Place: placeOf(edit.Source, edit.Span), NewText: edit.NewText})
	}
	return fix, true
}

func placeOf(source *tree.Source, span tree.Span) Place {
	place := Place{File: source.Name}
	place.Line, place.Column = source.Position(span.Start)
	place.EndLine, place.EndColumn = source.Position(span.End)
	return place
}
