package engine

import (
	"path"
	"strings"

	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// readerIndex finds the configs that read a file. It looks at the files that were named, at those in and
// below the file's folder, and at those of the file's workspace that git does not ignore.
type readerIndex struct {
	options Options
	named   []string
	workDir string
	// byPath has, by the real path of a file, the names of the configs that read it.
	byPath map[string][]string
	// searched has the folders that have been searched, and indexed has the IDs of the configs that were found.
	searched  map[search]bool
	indexed   map[string]bool
	realPaths map[string]string
}

type search struct {
	folder string
	which  selection
}

func newReaderIndex(options Options, named []string) *readerIndex {
	return &readerIndex{
		options: options, named: named, workDir: path.Dir(options.Files.ID(project.FileName)),
		byPath: map[string][]string{}, searched: map[search]bool{}, indexed: map[string]bool{}, realPaths: map[string]string{},
	}
}

// of returns the names of the configs that read a source, which is among them if it is a config itself.
func (x *readerIndex) of(source *tree.Source) []string {
	x.add(x.named...)
	x.named = nil
	x.add(x.options.Files.NameOf(source))
	for _, id := range []string{source.ID(), x.realPath(source.ID())} {
		x.search(search{folder: path.Dir(id), which: ignoredToo})
		x.search(search{folder: x.workspaceOf(id), which: notIgnored})
	}
	return x.byPath[x.realPath(source.ID())]
}

// workspaceOf returns the folder in which the heirs of a file are likely to lie. That is its git checkout, or else
// its project, or else the working directory if that holds the file, or else the file's own folder.
func (x *readerIndex) workspaceOf(id string) string {
	for _, mark := range []string{".git", project.FileName} {
		for folder := path.Dir(id); folder != path.Dir(folder); folder = path.Dir(folder) {
			if x.options.Files.Exists(path.Join(folder, mark)) {
				return folder
			}
		}
	}
	if x.workDir == "." || strings.HasPrefix(id, x.workDir+"/") { // The root of the file system is too large, and never matches.
		return x.workDir
	}
	return path.Dir(id)
}

func (x *readerIndex) search(s search) {
	if !x.searched[s] {
		x.searched[s] = true
		files, _ := filesAt(x.options.Files.FS, s.folder, s.which)
		for _, file := range files {
			x.add(strings.TrimPrefix(file, x.workDir+"/")) // A note names the file as the user would.
		}
	}
}

func (x *readerIndex) add(files ...string) {
	for _, file := range files {
		id := x.options.Files.ID(file)
		if x.indexed[id] {
			continue
		}
		x.indexed[id] = true
		for _, read := range x.filesReadBy(file, id) {
			x.byPath[x.realPath(read)] = append(x.byPath[x.realPath(read)], file)
		}
	}
}

// filesReadBy returns the IDs of a config's files. A file that serves a project is no config, and reads none.
func (x *readerIndex) filesReadBy(file, id string) []string {
	ids := append([]string{id}, Compose(file, x.options).composed.Bases...)
	p := x.options.ProjectOf(file)
	if p == nil {
		return ids
	}
	if x.options.Projects.Uses(id) {
		return nil
	}
	for _, entry := range p.PlainEntries(id) {
		if entry.Overlay != "" {
			ids = append(ids, x.options.Files.ID(entry.Overlay))
		}
	}
	return ids
}

func (x *readerIndex) realPath(id string) string {
	if _, isKnown := x.realPaths[id]; !isKnown {
		x.realPaths[id] = x.options.Files.RealPath(id)
	}
	return x.realPaths[id]
}
