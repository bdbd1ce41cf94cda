// Package editor is what an editor knows about configs, with no word of the protocol by which it asks.
// Files go by their IDs, which are absolute paths through no linked folder, and places by byte offsets.
//
// A [Snapshot] is the workspace at one moment: its folders, and the texts that are open in the editor.
// It never changes. Each event makes the next one, which takes over the results that still hold:
//
//	snapshot := editor.New(options).WithFolders([]string{"/project"})
//	snapshot = snapshot.Open(id, text)
//	snapshot = snapshot.Edit(id, longerText) // on every keystroke
//	findings := snapshot.Findings(ctx, id)
//
// Making a snapshot is cheap. The work is done when an answer is asked for, by any number of goroutines.
//
// The findings in a file are the diagnostics that lint of the whole folder would show in it, so they depend on
// its heirs, open or not. A [workspace.Index] finds those without a reading of the folder on every keystroke.
// An open text always counts in place of its file.
package editor
