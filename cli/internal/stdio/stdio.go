// Package stdio keeps the standard streams for a protocol, out of the reach of plugins and of configs.
package stdio
