// Package regimen turns the TOML file of a training run into validated, running objects.
//
// The library is in its subpackages: config loads and resolves, schedules and
// samplers hold the components, registry adds more, and cli is the command.
// This package has only the tests that span them.
package regimen
