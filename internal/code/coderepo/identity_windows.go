package coderepo

import "io/fs"

// fileNumber is unknown here, short of opening the file.
func fileNumber(fs.FileInfo) uint64 { return 0 }
