package replay

import (
	"fmt"
	"slices"
	"strings"
)

// LongFile is the path of the file that [GrowLongFile] makes.
const LongFile = "store/ledger.go"

// GrowLongFile makes a repository in which a file grows to 3,000 lines in 150 commits, among 300 others.
// Turns, which are recorded live in the user's diary, and a person add functions to it and change them.
func GrowLongFile(user User, dir, transcripts string) {
	const length, commits, othersBetween, turns = 3000, 150, 2, 200
	text := []string{"package store\n\n"}
	s := newStage(user, dir, transcripts, []change{{to: LongFile, after: join(text)}})
	revise := func(length int) []change {
		before := join(text)
		for range min(len(text)-1, 3) {
			at := 1 + s.IntN(len(text)-1)
			function := lines(text[at])
			text[at] = join(function[:2], []string{s.statement()}, function[2:])
		}
		for len(text) == 1 || strings.Count(join(text), "\n") < length {
			text = slices.Insert(text, 1+s.IntN(len(text)), s.function())
		}
		at := 1 + s.IntN(len(text)-1)
		function := lines(text[at])
		text[at] = join([]string{s.comment()}, function[1:])
		return []change{{LongFile, LongFile, before, join(text)}}
	}
	for i := 1; i <= commits; i++ {
		subject, isPersons := "Keep the "+s.name(), i%5 == 0
		if isPersons {
			s.typeIn("alone", revise(length*i/commits))
		}
		for !isPersons && s.turns < turns*(i+1)/commits {
			way := s.draw(ByEdit, ByEdit, ByEdit, ByEdit, ByEdit, ByWrite, ByScript, ByFormatter)
			s.turn(job{subject: subject, way: way, changes: revise(length * i / commits)})
		}
		s.git("commit", "-q", "-a", "-m", subject)
		for range othersBetween {
			s.put([]change{{to: fmt.Sprintf("store/part%d.go", s.IntN(40)), after: "package store\n\n" + s.function()}})
			s.git("add", "-A")
			s.git("commit", "-q", "-m", "Mend the "+s.name())
		}
	}
	s.endSession()
	s.git("gc", "-q")
}

func (s *stage) name() string {
	words := strings.Fields("Order Coupon Price Refund Invoice Stock Address Basket Tax Parcel Account Limit Rate Batch Receipt Balance")
	return strings.ToLower(words[s.IntN(len(words))]) + words[s.IntN(len(words))] + words[s.IntN(len(words))]
}

func (s *stage) comment() string {
	return fmt.Sprintf("// It keeps the %s within the %s.\n", s.name(), s.name())
}

func (s *stage) function() string {
	text := s.comment() + fmt.Sprintf("func (l *Ledger) %s(ctx context.Context, %s string) error {\n", s.name(), s.name())
	for range 2 + s.IntN(6) {
		text += s.statement()
	}
	return text + "\treturn nil\n}\n\n"
}

// statement is often one that a file has many times.
func (s *stage) statement() string {
	switch s.IntN(4) {
	case 0:
		return fmt.Sprintf("\t%s, err := l.%s(ctx)\n\tif err != nil {\n\t\treturn err\n\t}\n", s.name(), s.name())
	case 1:
		return "\tl.mu.Lock()\n\tdefer l.mu.Unlock()\n"
	}
	return fmt.Sprintf("\tl.%s = combine(l.%s, l.%s, %d)\n", s.name(), s.name(), s.name(), s.IntN(100))
}
