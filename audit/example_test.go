package audit_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/crypt"
)

// Read a team's encrypted diary with one member's key.
func Example() {
	dir := unpack("format2-team")
	defer os.RemoveAll(dir)
	secret, _ := os.ReadFile(dir + "/home/keys/59191F54E9521599628056A47473C6CBD67FEA86.asc")
	key, err := crypt.Parse(secret)
	if err != nil {
		log.Fatal(err)
	}

	diary, err := audit.Open(context.Background(), dir+"/home/diaries/team.git")
	if err != nil {
		log.Fatal(err)
	}
	defer diary.Close()
	for e, err := range diary.Entries(key) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %q\n", e.Member, e.Title)
	}
	// Output:
	// alice: "Work without file changes"
	// bob: "By bob, with ****"
	// carol: "By carol"
}

// unpack returns a new folder with the diaries, keys and entries that a release left.
func unpack(archive string) string {
	dir, err := os.MkdirTemp("", "released")
	if err == nil {
		err = exec.Command("tar", "-xzf", "../cmd/git-diary/testdata/released/"+archive+".tar.gz", "-C", dir).Run()
	}
	if err != nil {
		log.Fatal(err)
	}
	return dir
}
