package config

import "github.com/regimen/regimen/internal/engine/project"

// Project applies the nearest .regimen.toml, from the config's folder up to the top of its git checkout, as the
// commands do. Other options win over that file. Without this option no project file is read. See docs/projects.md.
func Project() Option {
	return Option{func(s *settings) { s.Projects = &project.Finder{} }}
}

// Overlays lays a project's overlays over its plain files, as the commands lint, eval, plot and plan do. It needs
// [Project]. The config then has keys that the program which reads the file never sees.
func Overlays() Option { return Option{func(s *settings) { s.Overlays = true }} }

// refuseUnknown makes unknown blocks errors even where the project file allows them, as --allow-unknown=false does.
func refuseUnknown() Option {
	return Option{func(s *settings) {
		s.AllowUnknown = false
		s.RefuseUnknown = true
	}}
}
