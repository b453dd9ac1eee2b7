package entry_test

import (
	"fmt"
	"log"
	"time"

	"github.com/git-diary/git-diary/entry"
)

func Example() {
	markdown, err := entry.Render(&entry.Entry{
		ID: "3f9c2a7be01d44c8", Kind: entry.KindTurn, Time: time.Date(2026, 7, 1, 14, 30, 0, 0, time.UTC),
		Title: "Add coupons", Files: []entry.File{{Path: "cart.go", Change: entry.Modified, Added: 12}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(markdown))

	e, err := entry.Parse(markdown)
	fmt.Println(e.Files[0].Path, err)
	// Output:
	// ---
	// id: "3f9c2a7be01d44c8"
	// kind: turn
	// time: 2026-07-01T14:30:00Z
	// ---
	//
	// # Add coupons
	//
	// ## Files
	//
	// - `cart.go` modified, +12 −0
	//
	// cart.go <nil>
}
