package sync_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// Fetch a diary without being a member, and verify it.
func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "diaries")
	defer os.RemoveAll(dir)
	url := dir + "/remote.git"
	if err := found(ctx, url); err != nil {
		log.Fatal(err)
	}

	clone, err := repo.Init(dir + "/clone.git")
	if err != nil {
		log.Fatal(err)
	}
	defer clone.Close()
	if err := sync.Copy(ctx, clone, url, true); err != nil {
		log.Fatal(err)
	}
	report, err := audit.Verify(ctx, clone)
	fmt.Println(report.Roster.Members[0].ID, report.Problems, err)
	// Output: alice [] <nil>
}

func found(ctx context.Context, path string) error {
	r, err := repo.Init(path)
	if err != nil {
		return err
	}
	defer r.Close()
	roster, err := team.Found(r, team.Settings{}, team.Member{ID: "alice"}, nil, repo.Author{Name: "Alice"})
	if err != nil {
		return err
	}
	return r.Advance(ctx, repo.RosterRef, repo.Hash{}, roster.Commit)
}

func ExampleDisplay() {
	fmt.Println(sync.Display("https://alice:token@example.com/diary.git"))
	// Output: https://****@example.com/diary.git
}
