package index

import (
	"math"

	"github.com/git-diary/git-diary/internal/text/describe"
)

// appraise says what each document's matches count for. People come back for a decision or a fix, and
// not for the commit or the rename that followed. A turn is also known by the session that it is in.
func (f *field) appraise() {
	sessions := make([]course, len(f.docs))
	for doc, d := range f.docs {
		if !d.isGone() {
			sessions[d.session].follow(f.docs, doc)
		}
	}
	f.worth = make([]float32, len(f.docs))
	for doc, d := range f.docs {
		if !d.isGone() {
			f.worth[doc] = worthOf(d.importance) * sessions[d.session].worth()
		}
	}
}

func worthOf(importance describe.Importance) float32 {
	switch importance {
	case describe.Chore:
		return 0.6
	case describe.Settles:
		return 1.7
	}
	return 1
}

// course is how a session went.
type course struct {
	last                  int32 // document
	turns, chores         uint8
	beganAsChore, settles bool
}

// follow takes the session's next document, which may show that the one before has settled something.
func (s *course) follow(docs []document, doc int) {
	d, before := &docs[doc], &docs[s.last]
	if s.turns == 0 {
		s.beganAsChore = d.importance == describe.Chore
	} else if d.importance == describe.TakesUp && (before.importance == describe.Advises || before.importance == describe.Settles) {
		before.importance, d.importance = describe.Settles, describe.Settles
	}
	s.last, s.settles = int32(doc), s.settles || d.importance == describe.Settles
	if s.turns == math.MaxUint8 {
		return
	}
	s.turns++
	if d.importance == describe.Chore {
		s.chores++
	}
}

func (s *course) worth() float32 {
	switch {
	case s.beganAsChore && s.chores > s.turns/4, !s.settles && s.chores >= s.turns-s.chores:
		return 0.7
	case s.settles:
		return 1.1
	}
	return 1
}
