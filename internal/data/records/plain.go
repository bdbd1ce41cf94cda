package records

// readNumbers reads one number a line.
func (r *reader) readNumbers() error {
	wantsOnlyFirst := len(r.Fields) == 1 && r.Fields[0] == "0"
	if len(r.Fields) > 0 && !wantsOnlyFirst {
		return fieldError(1, r.Fields[len(r.Fields)-1], "the file has one number a line and no header, so leave the fields out")
	}
	r.setColumns("")
	return r.readColumn()
}

// readColumn reads lines of one value each. A blank line may be a sample whose
// size is missing, so blank lines are allowed only at the end of the file.
func (r *reader) readColumn() error {
	for expected := r.in.line; ; expected++ {
		text, line, err := r.in.nextLine()
		if len(text) == 0 || err != nil {
			return err
		}
		if line > expected {
			return r.blankLine(expected)
		}
		if err := r.emit(line, nil, func(int) []byte { return text }); err != nil {
			return err
		}
	}
}

func (r *reader) blankLine(line int) error {
	return fieldError(line, r.columns[0].name, "the line is blank; skipping it would shift the index of every later sample")
}
