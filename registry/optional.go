package registry

// Described is an object that tells what it was built from. [Set.Identify] reads
// it back, and a cursor uses it to notice that its sampler has changed.
type Described interface {
	// Params returns the parameter struct that the constructor got. The caller must not change the result.
	Params() any
}

// Stateful is an object that changes during a run, and can be saved and restored.
type Stateful interface {
	// SaveState returns the object's state as JSON.
	SaveState() ([]byte, error)
	// PrepareRestore checks a saved state and changes nothing. Commit then takes it
	// on, and cannot fail. Two phases let many objects be restored all or nothing.
	PrepareRestore(state []byte) (commit func(), err error)
}

// Timeline is an object that knows how long the run is, as a run block does. Where all those
// of a config agree, lint and the commands take the length from them. Only a [Pure] component is asked.
type Timeline interface {
	// RunSteps returns the number of steps in the run, or 0 if that needs data which has not been read.
	RunSteps() int64
}
