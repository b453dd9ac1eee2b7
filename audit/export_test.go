package audit

func (r *LogResult) Commits() int { return r.commits }
