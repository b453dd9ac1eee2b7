package repo_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/git-diary/git-diary/repo"
)

// Write an entry to a log, and read it back.
func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "diary")
	defer os.RemoveAll(dir)
	r, err := repo.Init(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()

	alice, err := r.Log(repo.Writer{Member: "alice", Author: repo.Author{Name: "Alice"}}, repo.Hash{})
	if err != nil {
		log.Fatal(err)
	}
	name := repo.Name{Time: time.Date(2026, 7, 1, 14, 30, 0, 0, time.UTC), ID: "3f9c2a7be01d44c8", Project: "shop", Form: repo.Plain}
	refused := alice.Append(repo.Revision{Op: repo.OpAdd, Name: name, Data: []byte("any bytes")})
	tip, err := alice.Flush()
	if err = errors.Join(refused, err); err != nil {
		log.Fatal(err)
	}

	for written, err := range r.Revisions(ctx, repo.Hash{}, tip) {
		fmt.Println(written.Seq, written.Op, written.Name, string(written.Data), err)
	}
	// Output: 1 add 2026/07/01/143000-3f9c2a7be01d44c8-shop.md any bytes <nil>
}
