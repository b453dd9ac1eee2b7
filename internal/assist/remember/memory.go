package remember

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/memory"
)

// General is the category of a preference for which none is named.
const General = "general"

const guidance = "The user is a programmer, and the assistant is their coding agent. " +
	"If something holds for one project or language only, name that in its contexts."

// Categories returns the built-in categories, and those of the user's settings.
func Categories(cfg *config.Config) []memory.Category {
	categories := []memory.Category{
		{Name: "likes", Description: "tools, styles and ways of working that the user prefers"},
		{Name: "dislikes", Description: "what the user avoids, or does not want done"},
		{Name: "routines", Description: "what the user does regularly, or wants done each time"},
		{Name: "biography", Description: "the user's role, experience and setup"},
		{Name: General, Description: "a lasting fact that fits no other category"},
	}
	for _, value := range cfg.All(config.MemoryCategory) {
		name, description, _ := strings.Cut(value, ":")
		added := memory.Category{Name: strings.TrimSpace(name), Description: strings.TrimSpace(description)}
		categories = append(slices.DeleteFunc(categories, func(c memory.Category) bool { return c.Name == added.Name }), added)
	}
	return categories
}

// Memory is one user's memory, in the store and under the privacy rules of the settings.
type Memory struct {
	*memory.Service
	User  string
	Diary *Store // nil if it is kept elsewhere

	config  *config.Config
	shelf   *diary.Shelf
	index   *index.Index
	options memory.Options
}

// Open returns the memory of a user; for "", of the diary's owner. It has no model.
func Open(cfg *config.Config, shelf *diary.Shelf, recorder diary.Recorder, x *index.Index, user string) (*Memory, error) {
	m := &Memory{User: cmp.Or(user, cfg.Get(config.MemoryUser), x.Me()), config: cfg, shelf: shelf, index: x}
	store, badStore := openStore(cfg, shelf, recorder, x)
	redactor, badRules := shelf.Rules.Redactor()
	// The default in place of a mistyped cap would drop conversations.
	_, badCap := cfg.Strict(config.MemoryConversations)
	err := errors.Join(memory.CheckUser(m.User), badStore, badRules, badCap)
	if err != nil {
		return nil, err
	}
	m.Diary, _ = store.(*Store)
	m.options = memory.Options{
		Store: store, Categories: Categories(cfg), Guidance: guidance,
		MaxPreferences: cfg.Int(config.MemoryPreferences), MaxConversations: cfg.Int(config.MemoryConversations),
		Mask: func(text string) string {
			masked, _ := redactor.Text(text)
			return masked
		},
	}
	m.Service, err = memory.New(m.options)
	return m, err
}

func openStore(cfg *config.Config, shelf *diary.Shelf, recorder diary.Recorder, x *index.Index) (memory.Store, error) {
	name, err := cfg.Strict(config.MemoryStore)
	switch name {
	case "files":
		dir, err := cfg.Strict(config.MemoryDir)
		if dir == "" {
			return nil, cmp.Or(err, errors.New("the store files needs a folder: set memory.dir"))
		}
		return memory.NewFileStore(cfg.Expand(dir)), nil
	case "kv":
		store, err := memory.NewKVStore(memory.KVOptions{
			Account: cfg.Get(config.KVAccount), Namespace: cfg.Get(config.KVNamespace), Token: cfg.Get(config.KVToken),
			Prefix: cfg.Get(config.KVPrefix), URL: cfg.Get(config.KVURL),
		})
		if err != nil {
			return nil, fmt.Errorf("%w: set memory.kv.account, memory.kv.namespace and memory.kv.token", err)
		}
		return store, nil
	}
	return NewStore(cfg, shelf, recorder, x), err
}

// Mask applies the user's privacy rules, which may be newer than what is stored.
func (m *Memory) Mask(text string) string { return m.options.Mask(text) }

// Add saves a change that the user or their agent asks for, unless recording is switched off.
func (m *Memory) Add(ctx context.Context, change memory.Change) (memory.Saved, error) {
	if diary.SwitchedOff() {
		return memory.Saved{}, diary.ErrSwitchedOff
	}
	if change.ID == "" {
		change.Category = cmp.Or(change.Category, General)
	}
	return m.Save(ctx, m.User, change)
}
