// Package declare reads and writes declarations, which describe components whose code a binary lacks.
//
// Such a component lives in another language, or in a Go plugin. [Into] reads a file of declarations into a set,
// and [Plugins] writes one for the plugins of this binary. What it writes makes a binary without those plugins
// check the same names, types and ranges. A check that needs the plugin's code is left out, so that a
// declaration may let a mistake pass, but never refuses what the component accepts.
//
// A plugin is linked if the binary that reads its declarations has its code. The real components
// then stay, and each declaration is compared with what [Plugins] would write now.
package declare
