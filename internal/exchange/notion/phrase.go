package notion

// phrase is a label in both languages.
type phrase struct{ en, ko string }

func (p phrase) in(lang string) string {
	if lang == "ko" {
		return p.ko
	}
	return p.en
}
