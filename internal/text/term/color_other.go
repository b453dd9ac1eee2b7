//go:build !windows

package term

func enableColor(file) bool { return true }
