package redact

import (
	"slices"

	"github.com/git-diary/git-diary/entry"
)

// Entry masks every text field of e in place, withholds what its steps must not
// keep, and adds to e.Masked. It reports false if the entry holds a filter word and
// the rules say to skip such entries. If only its steps hold one, it loses those.
func (r *Redactor) Entry(e *entry.Entry) (keep bool) {
	return r.entry(e, true)
}

// EntryWithoutSteps is [Redactor.Entry] for an entry that is to lose its steps.
// They are read first, since they show which of its errors quote what is withheld.
func (r *Redactor) EntryWithoutSteps(e *entry.Entry) (keep bool) {
	return r.entry(e, false)
}

func (r *Redactor) entry(e *entry.Entry, keepsSteps bool) (keep bool) {
	job := masking{Redactor: r, place: r.paths.placeOf(e), known: newKnownSecrets(e)}
	before := e.Masked
	// Before anything is replaced, since a filter word may stand in a masked path.
	keep = !r.SkipsEntry(e)
	if keepsSteps && keep && r.skipOnWord && anyString(e, r.words.shownIn) {
		keepsSteps = false
		job.count++
	}
	for i := range e.Files {
		job.file(&e.Files[i])
	}
	limitDeleted(e.Files)
	count := job.count
	job.withhold(e)
	if !keepsSteps {
		*e, job.count = *e.WithoutSteps(), count
	}

	for _, folder := range []*string{&e.Cwd, &e.Began, &e.CwdOrigin} {
		if r.paths.covers(*folder, place{}) {
			*folder = maskedPath
			job.count++
		}
	}
	job.keyedValues(e.Fields, notSecret)
	for _, task := range e.Tasks {
		job.keyedValues(task.Metadata, notSecret)
	}
	job.names(e)
	job.prose(e)
	e.Masked, job.count = e.Masked+job.count, 0
	if e.Masked > before {
		// A mask may take a quote or a heading, and so change what the rest reads as.
		job.withhold(e)
		e.Masked += job.count
	}
	return keep
}

// SkipsEntry reports whether e holds a filter word outside its steps, and the rules say to skip such entries.
func (r *Redactor) SkipsEntry(e *entry.Entry) bool {
	return r.skipOnWord && anyString(e.WithoutSteps(), r.words.shownIn)
}

// masked is a text under the rules.
type masked struct {
	text    string
	count   int
	counted bool
}

// prose masks each different text once.
func (m *masking) prose(e *entry.Entry) {
	texts := map[string]*masked{}
	read := changer(func(s string) string {
		if texts[s] == nil {
			text, count := m.mask(s, m.place)
			texts[s] = &masked{text: text, count: count}
		}
		return s
	})
	changeProse(e, read)
	changeSteps(e, read)

	m.spreads = true
	for s, result := range texts {
		if m.known.mayBeIn(s) {
			result.text, result.count = m.mask(s, m.place)
		}
	}
	m.spreads = false

	each := changer(func(s string) string {
		m.count, texts[s].counted = m.count+texts[s].count, true
		return texts[s].text
	})
	once := changer(func(s string) string {
		if texts[s].counted {
			return texts[s].text
		}
		return each(s)
	})
	changeProse(e, each)
	for step := range entry.Walk(e.Steps) {
		diff := step.Diff
		once.fields(&step.Text, &step.Answer, &step.Command)
		each.fields(&step.Input, &step.Output, &step.Diff)
		if step.Diff != diff {
			step.Mark(entry.Masked)
		}
	}
}

func (m *masking) names(e *entry.Entry) {
	texts := map[string]masked{} // steps name the same files and tools again and again
	name := changer(func(s string) string {
		result, known := texts[s]
		if !known {
			result = m.name(s)
			texts[s] = result
		}
		m.count += result.count
		return result.text
	})
	changeNames(e, name)
	for step := range entry.Walk(e.Steps) {
		path, from := step.Path, step.From
		m.hide(&step.Path)
		m.hide(&step.From)
		name.fields(&step.Name, &step.Path, &step.From)
		if step.Type == entry.StepEdit && (step.Path != path || step.From != from) {
			step.Mark(entry.Masked) // its patch would go to another file
		}
	}
}

func (m *masking) name(s string) (result masked) {
	if m.words.shownIn(s) {
		return masked{text: redactedText, count: 1}
	}
	result.text, result.count = m.mask(s, place{})
	return result
}

func (m *masking) file(f *entry.File) {
	if HoldsCredentials(f.Path) {
		f.LineHashes = nil // they could confirm a guess
	}
	if !m.paths.covers(f.Path, place{root: m.place.root}) && !m.paths.covers(f.RepoPath, place{}) {
		return
	}
	m.place.hidden.add(f.Path)
	f.Path, f.LineHashes = maskedPath, nil
	if f.RepoPath != "" {
		f.RepoPath = maskedPath
	}
	m.count++
}

// limitDeleted leaves a deleted file only the hashes that another has too: its lines may have gone to one that must have none.
func limitDeleted(files []entry.File) {
	isDeleted := func(f entry.File) bool { return f.Change == entry.Deleted && len(f.LineHashes) > 0 }
	if !slices.ContainsFunc(files, isDeleted) {
		return
	}
	added := map[string]bool{}
	for _, file := range files {
		for _, hash := range file.LineHashes {
			added[hash] = added[hash] || !isDeleted(file)
		}
	}
	for i, file := range files {
		if isDeleted(file) {
			files[i].LineHashes = slices.DeleteFunc(slices.Clone(file.LineHashes), func(hash string) bool { return !added[hash] })
		}
	}
}

// hide masks the path of a step if a rule covers it.
func (m *masking) hide(path *string) {
	if *path != "" && *path != maskedPath && (m.place.hidden.has(*path) || m.paths.covers(*path, place{root: m.place.root})) {
		m.place.hidden.add(*path)
		*path = maskedPath
		m.count++
	}
}
