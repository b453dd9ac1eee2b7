package describe

// IsBuiltIn reports whether a category needs no keyword of the user's.
func IsBuiltIn(name string) bool {
	for _, category := range builtIn {
		if category.name == name {
			return true
		}
	}
	return false
}
