package transcript

import "slices"

// Met holds the hashes of the paths that a session last read or wrote, for the
// state of a parser whose agent does not say whether a written file was new.
type Met []uint32

// Has reports whether a file was there.
func (m Met) Has(path string) bool { return slices.Contains(m, uint32(Hash(path))) }

// With returns a copy that has one more.
func (m Met) With(path string) Met {
	const most = 100 // it goes into the cursor
	hash := uint32(Hash(path))
	others := slices.DeleteFunc(slices.Clone(m), func(known uint32) bool { return known == hash })
	return append(others[max(0, len(others)+1-most):], hash)
}
