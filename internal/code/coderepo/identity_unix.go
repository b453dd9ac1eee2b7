//go:build unix

package coderepo

import (
	"io/fs"
	"syscall"
)

// fileNumber tells apart two files that were written in one tick of the clock.
func fileNumber(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
