package capture

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
)

// transcript is a session's main file.
type transcript struct {
	reader agent.Reader
	path   string
	stamp  stamp // zero if its files were not looked at
}

func (t transcript) key() string {
	return transcriptKey(t.reader.Name(), t.path, "")
}

// transcripts lists the sessions below dirs, or else in the readers' own
// folders, that have changed since a time. The oldest comes first. A folder
// that cannot be listed is an error, but hides no other.
func transcripts(readers []agent.Reader, since time.Time, dirs ...string) ([]transcript, error) {
	list, _, err := scanTranscripts(readers, since, dirs)
	return list, err
}

// scanTranscripts also counts the files that it has looked at.
func scanTranscripts(readers []agent.Reader, since time.Time, dirs []string) (list []transcript, scanned int, failure error) {
	for _, reader := range readers {
		foreign, places := len(dirs) > 0, dirs
		if !foreign {
			places = reader.Dirs()
		}
		files, err := agent.Scan(places...)
		failure = cmp.Or(failure, err)
		scanned += len(files)
		index := map[string]int{}
		for _, file := range files {
			if file.ModTime.Before(since) {
				continue
			}
			main := reader.Main(file.Path)
			i, known := index[main]
			if !known && main != "" && (!foreign || reader.Owns(main)) {
				i, known = len(list), true
				index[main] = i
				list = append(list, transcript{reader: reader, path: main})
			}
			if known {
				list[i].stamp.add(file)
			}
		}
	}
	slices.SortFunc(list, func(a, b transcript) int {
		return cmp.Or(cmp.Compare(a.stamp.Modified, b.stamp.Modified), strings.Compare(a.path, b.path))
	})
	return list, scanned, failure
}
