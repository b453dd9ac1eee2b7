//go:build !darwin

package process

import (
	"fmt"
	"os"
)

func environmentBlock(pid int) []byte {
	block, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // it is then empty
	return block
}
