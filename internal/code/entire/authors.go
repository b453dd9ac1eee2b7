package entire

import (
	"bytes"
	"context"
	"strings"
	"time"
)

// Author is whose a session is, after the repository's mailmap.
type Author struct{ Name, Email string }

func (a Author) String() string { return a.Name + " <" + a.Email + ">" }

// Is reports whether a text is the author's name or address.
func (a Author) Is(text string) bool {
	return text != "" && (strings.EqualFold(text, a.Email) || strings.EqualFold(text, a.Name) || strings.EqualFold(text, a.String()))
}

// Addresses returns those under which the user's commits appear in the repository.
func (s *Store) Addresses(ctx context.Context) (addresses []string) {
	configured, _ := s.git.Output(ctx, "config", "user.email") // there may be none
	identity, _ := s.git.Output(ctx, "var", "GIT_AUTHOR_IDENT")
	for _, address := range []string{configured, addressIn(identity)} {
		if address != "" {
			mapped, _ := s.git.Output(ctx, "check-mailmap", "<"+address+">")
			addresses = append(addresses, address, addressIn(mapped))
		}
	}
	return addresses
}

func addressIn(identity string) string {
	_, address, _ := strings.Cut(identity, "<")
	address, _, _ = strings.Cut(address, ">")
	return address
}

// addition is the commit that added a snapshot.
type addition struct {
	Author
	time time.Time
}

// authors returns the earliest addition of each snapshot, by its name. Whoever moves checkpoints from the branch to refs adds them again.
func (s *Store) authors(ctx context.Context, refs []ref) (map[string]addition, error) {
	var names strings.Builder
	checkpoints := map[string]string{}
	for _, r := range refs {
		names.WriteString(r.name + "\n")
		checkpoints[r.name] = r.checkpoint
	}
	output, err := s.git.Pipe(ctx, strings.NewReader(names.String()), "log", "--stdin", "--root", "--no-renames", "--no-notes", "--no-relative",
		"--diff-filter=A", "--name-only", "--format=%x01%H%x00%P%x00%S%x00%aN%x00%aE%x00%aI%x00")
	additions := map[string]addition{}
	for commit := range strings.SplitSeq(output, "\x01") {
		fields := strings.Split(commit, "\x00")
		if len(fields) != 7 || fields[1] == "" && s.hasParent(ctx, fields[0]) {
			continue
		}
		added := addition{Author: Author{Name: fields[3], Email: fields[4]}}
		added.time, _ = time.Parse(time.RFC3339, fields[5])
		for file := range strings.SplitSeq(fields[6], "\n") {
			if id := checkpoints[fields[2]]; id != "" {
				file = id + "/" + file
			} else {
				file = strings.Replace(file, "/", "", 1)
			}
			name, isMetadata := strings.CutSuffix(file, "/"+metadataFile)
			if later, known := additions[name]; isMetadata && (!known || !later.time.Before(added.time)) {
				additions[name] = added
			}
		}
	}
	return additions, err
}

// hasParent finds where a shallow clone's history ends: that commit only seems to add all that it has.
func (s *Store) hasParent(ctx context.Context, commit string) bool {
	data, err := s.objects.read(ctx, commit)
	header, _, _ := bytes.Cut(data, []byte("\n\n"))
	return err != nil || bytes.Contains(header, []byte("\nparent "))
}
