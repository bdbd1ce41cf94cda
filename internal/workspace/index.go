package workspace

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/workspace/project"
)

// Index finds the heirs of files. It reads each folder once, so it serves one state of the disk.
// It is safe for concurrent use if the results of OptionsIn share nothing.
type Index struct {
	// OptionsIn returns the options with which to read the files in a folder.
	OptionsIn func(folder string) Options
	// Places are folders and files that are searched for every file's heirs, beside the folders around that file.
	Places []string
	// WorkDir is the ID of the working directory, or "".
	WorkDir string
	// IsExhaustive is for a caller that will change a file, and so must not miss an heir. The search then goes on in a
	// checkout of any size, and takes in what a project excludes. In the file's own folder it takes in what git ignores.
	IsExhaustive bool

	scans     sync.Map // of func() *scan, by search
	checkouts sync.Map // of bool, by folder
}

// Heir is a config in which another file takes part.
type Heir struct {
	ID string
	// Parts are the choices by which the config comes to the file, the nearest to the file first.
	Parts []compose.Part
	// Mount is where the file lies in the first of the parts, or else in the config.
	Mount []string
	// IsBase is set if yet another config extends the heir, and IsPart if the heir is itself the part of a group.
	IsBase, IsPart bool

	via *Heir // the one that it has directly
}

// Key tells heirs apart.
func (h Heir) Key() string {
	if len(h.Parts) == 0 {
		return h.ID
	}
	return fmt.Sprintf("%s %#v", h.ID, h.Parts)
}

func (h *Heir) passesThrough(id string) bool {
	return h != nil && (h.ID == id || h.via.passesThrough(id))
}

// Heirs returns the heirs of a file, the nearest first. Unsaved has, by ID, the edges that count in place of some files'.
func (x *Index) Heirs(id string, unsaved map[string][]Edge) (heirs []Heir) {
	scans := x.scansFor(id)
	family := []*Heir{{ID: id}}
	seen := map[string]bool{id: true}
	add := func(heir Heir) {
		if !seen[heir.Key()] && !heir.via.passesThrough(heir.ID) {
			seen[heir.Key()] = true
			family = append(family, &heir)
		}
	}
	for i := 0; i < len(family); i++ {
		base := family[i]
		for _, e := range edgesTo(base.ID, false, scans, unsaved) {
			base.IsBase = base.IsBase || e.heir != base.ID
			heir := Heir{ID: e.heir, Parts: base.Parts, Mount: base.Mount, via: base}
			if len(base.Parts) == 0 {
				heir.Mount = slices.Concat(e.mount, base.Mount)
			}
			add(heir)
		}
		part, edges := groupOf(base.ID, scans, unsaved)
		for _, e := range edges {
			base.IsPart = true
			add(Heir{ID: e.heir, Parts: append(slices.Clip(base.Parts), part), Mount: base.Mount, via: base})
		}
	}
	for _, heir := range family[1:] {
		heirs = append(heirs, *heir)
	}
	return heirs
}

// groupOf returns a file as a part of the nearest group's folder around it, with the edges of that group.
func groupOf(id string, scans []*scan, unsaved map[string][]Edge) (compose.Part, []Edge) {
	stem, isTOML := strings.CutSuffix(id, ".toml")
	for folder := folderOf(id); isTOML && folder != folderOf(folder); folder = folderOf(folder) {
		if edges := edgesTo(folder, true, scans, unsaved); edges != nil {
			return compose.Part{Folder: folder, Name: strings.TrimPrefix(stem, folder+"/")}, edges
		}
	}
	return compose.Part{}, nil
}

func edgesTo(base string, isGroup bool, scans []*scan, unsaved map[string][]Edge) (edges []Edge) {
	for _, heir := range slices.Sorted(maps.Keys(unsaved)) {
		for _, e := range unsaved[heir] {
			if e.base == base && e.isGroup == isGroup {
				edges = append(edges, e)
			}
		}
	}
	for _, s := range scans {
		for _, e := range s.byBase[base] {
			if _, isUnsaved := unsaved[e.heir]; !isUnsaved && e.isGroup == isGroup {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// MayBePart reports whether a file lies in the folder of a group. It reads far less than [Index.Heirs] does.
func (x *Index) MayBePart(id string) bool {
	_, edges := groupOf(id, x.scansAbove(id), nil)
	return edges != nil
}

// scansAbove returns scans of the files that could name the group of a file. Those lie in the folders above its own.
func (x *Index) scansAbove(id string) (scans []*scan) {
	for folder := folderOf(id); folder != folderOf(folder) && !x.isCheckout(folder); {
		folder = folderOf(folder)
		scans = append(scans, x.scanOf(search{folder: folder, isForGroups: true}))
	}
	return scans
}

func (x *Index) isCheckout(folder string) bool {
	isCheckout, isKnown := x.checkouts.Load(folder)
	if !isKnown {
		isCheckout = x.OptionsIn(folder).Files.Exists(path.Join(folder, ".git"))
		x.checkouts.Store(folder, isCheckout)
	}
	return isCheckout == true
}

func (x *Index) scanOf(s search) *scan {
	once, _ := x.scans.LoadOrStore(s, sync.OnceValue(func() *scan { return x.scan(s) }))
	return once.(func() *scan)()
}

// nameOf returns a file as the user would write it.
func (x *Index) nameOf(id string) string { return strings.TrimPrefix(id, x.WorkDir+"/") }

// Around returns the IDs of the files among which the heirs of a file are looked for, and their projects.
func (x *Index) Around(id string) (files []string, projects []*project.Project) {
	for _, s := range x.scansFor(id) {
		files = slices.AppendSeq(files, maps.Keys(s.files))
		projects = append(projects, s.projects...)
	}
	return files, projects
}

// linksTo returns the IDs under which a file is known, through symbolic and hard links, starting with its own.
func (x *Index) linksTo(id string) []string {
	files := x.OptionsIn(folderOf(id)).Files
	own, _ := files.Stat(id) // A file that is gone has no links.
	var links []string
	for _, s := range slices.Concat(x.scansFor(id), x.scansFor(files.RealPath(id))) {
		for other, info := range s.files {
			if other != id && os.SameFile(own, info) {
				links = append(links, other)
			}
		}
	}
	slices.Sort(links)
	return append([]string{id}, slices.Compact(links)...)
}

// scansFor returns the scans in which to look for the heirs of a file.
func (x *Index) scansFor(id string) (scans []*scan) {
	add := func(s search) (isComplete bool) {
		found := x.scanOf(s)
		scans = append(scans, found)
		return found.isComplete
	}
	for _, place := range x.Places {
		add(search{folder: place, isBounded: !x.IsExhaustive})
	}
	for _, around := range x.searchesAround(id) {
		// The search of an outer checkout passes over a submodule that it ignores.
		if add(around) && !x.IsExhaustive {
			break
		}
	}
	if x.IsExhaustive {
		add(search{folder: folderOf(id), withIgnored: true})
		// Shared bases often lie in a submodule or behind a link, and their heirs in the repo that the user works in.
		for _, around := range x.searchesAround(path.Join(x.WorkDir, project.FileName)) {
			add(around)
		}
	}
	return append(scans, x.scansAbove(id)...)
}

// searchesAround returns the folders in which the heirs of a file may lie, the widest first: its git checkouts and its
// projects, or else the working directory. A narrower one is of use where the one before it is too large to search.
func (x *Index) searchesAround(id string) (searches []search) {
	own := folderOf(id)
	above := folderOf(own)
	files := x.OptionsIn(own).Files
	hasPassedCheckout := false // One around it may be a repo with a submodule, but also a home folder with its dotfiles.
	for folder := own; folder != folderOf(folder); folder = folderOf(folder) {
		isCheckout := x.isCheckout(folder)
		isEditorsFolder := !x.IsExhaustive && slices.Contains(x.Places, folder)
		if isCheckout || isEditorsFolder || files.Exists(path.Join(folder, project.FileName)) {
			searches = slices.Insert(searches, 0, search{folder: folder, isBounded: !x.IsExhaustive || hasPassedCheckout})
		}
		hasPassedCheckout = hasPassedCheckout || isCheckout
	}
	// The root of the disk is too large, and never has this prefix. That of an fs.FS is ".".
	isInWorkDir := x.WorkDir == "." || x.WorkDir != "" && strings.HasPrefix(above+"/", x.WorkDir+"/")
	if len(searches) == 0 && isInWorkDir {
		searches = append(searches, search{folder: x.WorkDir, isBounded: !x.IsExhaustive})
	}
	// The heirs of configs/model/large.toml are most likely in configs, or else beside it.
	if top := folderOf(above); x.IsExhaustive && len(searches) == 0 && top != folderOf(top) {
		searches = append(searches, search{folder: top, isBounded: true})
	}
	if above != folderOf(above) {
		searches = append(searches, search{folder: above, isBounded: true})
	}
	return append(searches, search{folder: own, isBounded: true})
}

func folderOf(id string) string { return filepath.ToSlash(filepath.Dir(id)) }

// scan is what one search has found on disk, with the bases of those files wherever they lie.
type scan struct {
	files      map[string]fs.FileInfo // by ID
	byBase     map[string][]Edge
	projects   []*project.Project
	isComplete bool
}

func (x *Index) scan(s search) *scan {
	options := x.OptionsIn(s.folder)
	found := &scan{files: map[string]fs.FileInfo{}, byBase: map[string][]Edge{}, isComplete: true}
	if s.isForGroups {
		for _, name := range filesWithGroups(options.Files, s.folder) {
			found.add(name, options)
		}
		return found
	}
	names := []string{s.folder}
	if isFolder(options.Files, s.folder) {
		names, found.isComplete = s.files(options.Files.FS)
	}
	if !x.IsExhaustive {
		names = withoutExcluded(names, s.folder, options)
	}
	for _, name := range names {
		found.add(name, options)
	}
	return found
}

func (s *scan) add(name string, options Options) {
	id := options.Files.ID(name)
	info, err := options.Files.Stat(id)
	// Reading a named pipe or a device may never end.
	if s.files[id] != nil || err != nil || !info.Mode().IsRegular() {
		return
	}
	s.files[id] = info
	p := options.ProjectOf(name)
	if p != nil && !slices.Contains(s.projects, p) {
		s.projects = append(s.projects, p)
	}
	edges := OverlayEdges(options.Files, p, id)
	// Every encoding that a config may have spells the "@" of "@extends" with this byte.
	if data, _ := options.Files.Read(id); bytes.ContainsRune(data, '@') {
		_, root := Outline(id, data)
		edges = append(edges, EdgesOf(options.Files, root)...)
	}
	for _, e := range edges {
		s.byBase[e.base] = append(s.byBase[e.base], e)
		s.add(e.base, options) // That passes over the folder of a group.
	}
}
