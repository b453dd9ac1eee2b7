package shell

// Options are a program's arguments, told apart.
type Options struct{ parsed options }

// ParseOptions reads arguments, given the options that take a value.
func ParseOptions(arguments []string, valued ...string) Options {
	return Options{parseOptions(arguments, valued...)}
}

// Has reports whether any of the options is present.
func (o Options) Has(names ...string) bool { return o.parsed.has(names...) }

// Value returns that of the first of the options that is present.
func (o Options) Value(names ...string) string { return o.parsed.first(names...) }

// Operands are the arguments that are no options.
func (o Options) Operands() []string { return o.parsed.operands }
