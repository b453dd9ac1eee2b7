package forge

import "github.com/git-diary/git-diary/entry"

// Deed is what a command did with a pull request or a branch.
type Deed int

// The deeds.
const (
	Opens Deed = iota
	Merges
	Drops
)

// Dealing is one deed. What its command did not name is zero, and means that of the current branch.
type Dealing struct {
	Deed   Deed
	Pull   int
	Branch string
	Title  string // of a pull request that it opened or renamed
}

// Dealings returns what a turn's commands did with pull requests and branches, in order.
func Dealings(_ []entry.Command) []Dealing { return nil }
