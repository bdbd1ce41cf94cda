package config

import "github.com/regimen/regimen/internal/engine/project"

// Project applies the nearest .regimen.toml, from the config's folder up to the top of its git checkout, as the
// commands do. Other options win over that file. Without this option no project file is read. See docs/projects.md.
func Project() Option {
	return Option{func(s *settings) { s.Projects = &project.Finder{} }}
}

// Overlays lays a project's overlays over its plain files, as the commands lint, eval, plot and plan do.
// A plain file is another program's TOML, which a [[plain]] entry of the project file lists, and an overlay is
// a config that the entry names. The result has keys that the program which reads the file never sees.
//
// It is an error to give Overlays without [Project].
func Overlays() Option { return Option{func(s *settings) { s.Overlays = true }} }

// refuseUnknown makes unknown blocks errors even where the project file allows them, as --allow-unknown=false does.
func refuseUnknown() Option {
	return Option{func(s *settings) {
		s.AllowUnknown = false
		s.RefuseUnknown = true
	}}
}
