package team_test

import (
	"fmt"
	"log"
	"os"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// A role says what its member may change.
func Example() {
	dir, _ := os.MkdirTemp("", "diary")
	defer os.RemoveAll(dir)
	r, err := repo.Init(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	alice, _ := crypt.Generate("Alice", "")
	bob, _ := crypt.Generate("Bob", "")
	roster, err := team.Found(r, team.Settings{Signed: true, Team: true}, team.Member{ID: "alice"},
		[]team.Credential{{Key: alice}}, repo.Author{Key: alice})
	if err != nil {
		log.Fatal(err)
	}

	edit := roster.Edit(team.Editor{Author: repo.Author{Key: alice}})
	_ = edit.AddMember(team.Member{ID: "bob", Role: team.RoleMember}, team.Credential{Key: bob})
	roster, err = edit.Commit("Add bob")
	fmt.Println(len(roster.Members), err)

	edit = roster.Edit(team.Editor{Author: repo.Author{Key: bob}})
	_ = edit.SetRole("bob", team.RoleAdmin)
	_, err = edit.Commit("Promote bob")
	fmt.Println(err)
	// Output:
	// 2 <nil>
	// bob is not an admin, and may not change members, roles or other people's keys
}
