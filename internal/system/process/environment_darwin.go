package process

import "golang.org/x/sys/unix"

// environmentBlock has the process's arguments before its variables.
func environmentBlock(pid int) []byte {
	block, _ := unix.SysctlRaw("kern.procargs2", pid) // it is then empty
	return block
}
