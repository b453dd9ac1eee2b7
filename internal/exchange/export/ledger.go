package export

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// What is known of an entry's copy.
const (
	unsure   = "unsure" // it was about to be sent
	unsent   = "unsent" // that failed for certain
	sent     = "sent"
	digested = "digested" // a digest tells of it
	edited   = "edited"   // the user has written in it, so it no longer follows the entry
	removed  = "removed"
)

// Ledger is what an exporter has been given: a file of lines "id day state",
// of which an id's last counts. It holds no text of any entry.
type Ledger struct {
	path    string
	copies  map[string]outsideCopy
	arrived map[string]bool // since it was read
}

type outsideCopy struct{ day, state string }

func ledgerFile(paths config.Paths, exporter string) string {
	return filepath.Join(paths.State, "exported", exporter)
}

// HasLedger reports whether an exporter was ever given anything.
func HasLedger(paths config.Paths, exporter string) bool {
	return safefile.Exists(ledgerFile(paths, exporter))
}

// ReadLedger returns an exporter's ledger, which is empty at first.
func ReadLedger(paths config.Paths, exporter string) (*Ledger, error) {
	l := &Ledger{path: ledgerFile(paths, exporter), copies: map[string]outsideCopy{}, arrived: map[string]bool{}}
	data, err := safefile.ReadOptional(l.path)
	for line := range strings.Lines(string(data)) {
		if field := strings.Fields(line); len(field) == 3 {
			l.copies[field[0]] = outsideCopy{day: field[1], state: field[2]}
		}
	}
	return l, err
}

// Has reports whether an entry is known to have arrived.
func (l *Ledger) Has(id string) bool {
	return l.copies[id].state == sent || l.copies[id].state == digested
}

// Holds reports whether an entry may be at the destination.
func (l *Ledger) Holds(id string) bool { return l.Saw(id) && l.copies[id].state != removed }

// Saw reports whether an entry may ever have been at the destination.
func (l *Ledger) Saw(id string) bool { return l.copies[id].state != "" && l.copies[id].state != unsent }

// noteItems keeps an entry on the day on which it was first written, whatever the zone is now.
func (l *Ledger) noteItems(state string, items ...index.Item) error {
	changes := map[string]outsideCopy{}
	for _, item := range items {
		if old := l.copies[item.ID]; old.state != sent && (state != unsure || !l.Holds(item.ID)) {
			changes[item.ID] = outsideCopy{l.dayOf(item), state}
		}
		if state != unsure {
			l.arrived[item.ID] = true
		}
	}
	return l.append(changes)
}

func (l *Ledger) dayOf(item index.Item) string {
	if l.Holds(item.ID) {
		return l.copies[item.ID].day
	}
	return mirror.DateOf(item.Time)
}

func (l *Ledger) noteIDs(state string, ids ...string) error {
	changes := map[string]outsideCopy{}
	for _, id := range ids {
		changes[id] = outsideCopy{"-", state}
	}
	return l.append(changes)
}

func (l *Ledger) noteEdited(ids []string) error {
	changes := map[string]outsideCopy{}
	for _, id := range ids {
		changes[id] = outsideCopy{l.copies[id].day, edited}
	}
	return l.append(changes)
}

// Edited reports whether the user has written in an entry's copy, which was therefore left as it is.
func (l *Ledger) Edited(id string) bool { return l.copies[id].state == edited }

func (l *Ledger) append(changes map[string]outsideCopy) error {
	if len(changes) == 0 {
		return nil
	}
	lines := []byte("\n") // the last line may have been cut short
	for id, change := range changes {
		l.copies[id], lines = change, fmt.Appendln(lines, id, change.day, change.state)
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}
