// Package acme is an example plugin. It has three schedules, a microbatch calculator, a sampler and a registry of its own.
package acme
