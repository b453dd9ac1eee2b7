package notion

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

const databaseTitle = "Entries"

// ErrNoDatabase means that a year has no database yet.
var ErrNoDatabase = errors.New("no database")

// tree finds the year pages and databases below the root page, for one run.
type tree struct {
	Workspace
	root     string
	known    places
	children []api.Block // of the root page, once read
	opened   map[int]*database
}

// places remembers ids, so that a page or database may be renamed or moved.
// It holds nothing else, whether or not the diary is encrypted.
type places struct {
	Root      string         `json:"root"`
	Pages     map[int]string `json:"pages"`
	Databases map[int]string `json:"databases"`
}

func (w Workspace) tree() (*tree, error) {
	root, err := w.root()
	if err != nil {
		return nil, err
	}
	t := &tree{Workspace: w, root: root, opened: map[int]*database{}}
	t.known, _ = safefile.ReadJSON[places](t.placesFile())
	if t.known.Pages == nil || t.known.Databases == nil || t.known.Root != root {
		t.known = places{Root: root, Pages: map[int]string{}, Databases: map[int]string{}}
	}
	return t, nil
}

func (t *tree) placesFile() string {
	return filepath.Join(t.StateDir, "places.json")
}

func (t *tree) remember() error {
	return safefile.WriteJSON(safefile.WriteUnsynced, t.placesFile(), t.known)
}

// lock keeps two runs on this machine from each creating what the other did not find.
func (w Workspace) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(w.StateDir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(w.StateDir, "lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for another push to Notion: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// find returns a year's database, or an error that is [ErrNoDatabase].
func (t *tree) find(ctx context.Context, year int) (*database, error) {
	if db := t.opened[year]; db != nil {
		return db, nil
	}
	page, err := t.findPage(ctx, year)
	if err != nil {
		return nil, err
	}
	var found api.Database
	if page != "" {
		if found, err = t.findDatabase(ctx, year, page); err != nil {
			return nil, err
		}
	}
	if found.ID == "" {
		return nil, fmt.Errorf("%d has %w in Notion yet; run `git diary notion ensure --year %[1]d`", year, ErrNoDatabase)
	}
	return t.open(ctx, year, found)
}

func (t *tree) open(ctx context.Context, year int, found api.Database) (*database, error) {
	if len(found.DataSources) == 0 {
		return nil, fmt.Errorf("the %s database of %d has no data source that the integration can see; restore or share it", databaseTitle, year)
	}
	db := &database{Workspace: t.Workspace, id: found.ID, url: found.URL, source: found.DataSources[0].ID}
	if err := db.readSchema(ctx); err != nil {
		return nil, err
	}
	t.known.Databases[year], t.opened[year] = found.ID, db
	return db, nil
}

// findPage returns the id of a year's page, or "".
func (t *tree) findPage(ctx context.Context, year int) (string, error) {
	if id := t.known.Pages[year]; id != "" {
		var page api.Page
		if err := t.Client.Get(ctx, "/pages/"+id, &page); err == nil && !page.InTrash {
			return id, nil
		} else if err != nil && !api.HasStatus(err, http.StatusNotFound) {
			return "", err
		}
		delete(t.known.Pages, year)
		delete(t.known.Databases, year)
	}
	pages, err := t.yearPages(ctx)
	if pages[year] != "" {
		t.known.Pages[year] = pages[year]
	}
	return pages[year], err
}

func (t *tree) yearPages(ctx context.Context) (pages map[int]string, err error) {
	if t.children == nil {
		if t.children, err = api.List[api.Block](ctx, t.Client, "/blocks/"+t.root+"/children", nil); err != nil {
			return nil, explainRoot(err, t.root)
		}
	}
	pages = map[int]string{}
	for _, block := range slices.Backward(t.children) {
		if year, err := strconv.Atoi(block.ChildPage.Title); err == nil && year >= 1000 && !block.InTrash {
			pages[year] = block.ID
		}
	}
	return pages, nil
}

// findDatabase returns a database without an id if the page has none.
func (t *tree) findDatabase(ctx context.Context, year int, page string) (found api.Database, err error) {
	if id := t.known.Databases[year]; id != "" {
		if err := t.Client.Get(ctx, "/databases/"+id, &found); err == nil && !found.InTrash {
			return found, nil
		} else if err != nil && !api.HasStatus(err, http.StatusNotFound) {
			return api.Database{}, err
		}
		delete(t.known.Databases, year)
	}
	blocks, err := api.List[api.Block](ctx, t.Client, "/blocks/"+page+"/children", nil)
	for _, block := range blocks {
		if block.ChildDatabase.Title == databaseTitle && !block.InTrash {
			err := t.Client.Get(ctx, "/databases/"+block.ID, &found)
			return found, err
		}
	}
	return api.Database{}, err
}

// upTo returns the databases of a year and of all years before it, oldest first.
func (t *tree) upTo(ctx context.Context, last int) ([]*database, error) {
	pages, err := t.yearPages(ctx)
	if err != nil {
		return nil, err
	}
	maps.Copy(pages, t.known.Pages)
	var databases []*database
	for _, year := range slices.Sorted(maps.Keys(pages)) {
		if year > last {
			break
		}
		if db, err := t.find(ctx, year); err == nil {
			databases = append(databases, db)
		} else if !errors.Is(err, ErrNoDatabase) {
			return nil, err
		}
	}
	return databases, nil
}

// provide returns a year's database, which it creates if there is none.
func (t *tree) provide(ctx context.Context, year int) (*database, error) {
	db, err := t.find(ctx, year)
	if errors.Is(err, ErrNoDatabase) {
		db, err = t.create(ctx, year)
	}
	if err != nil {
		return nil, err
	}
	return db, t.remember()
}

func (t *tree) create(ctx context.Context, year int) (*database, error) {
	page := api.Ref{ID: t.known.Pages[year]}
	if page.ID == "" {
		body := api.Object{"parent": pageParent(t.root), "properties": api.Object{"title": api.Object{"title": api.RichText(strconv.Itoa(year))}}}
		err := t.Client.Write(ctx, http.MethodPost, "/pages", body, &page, func() (_ bool, err error) {
			t.children = nil
			page.ID, err = t.findPage(ctx, year)
			return page.ID != "", err
		})
		if err != nil {
			return nil, fmt.Errorf("creating the page %d: %w", year, err)
		}
		t.known.Pages[year] = page.ID
	}
	var created api.Database
	body := api.Object{
		"parent": pageParent(page.ID), "title": api.RichText(databaseTitle), "is_inline": true,
		"initial_data_source": api.Object{"properties": initialSchema()},
	}
	err := t.Client.Write(ctx, http.MethodPost, "/databases", body, &created, func() (_ bool, err error) {
		created, err = t.findDatabase(ctx, year, page.ID)
		return created.ID != "", err
	})
	if err != nil {
		return nil, fmt.Errorf("creating the %s database of %d: %w", databaseTitle, year, err)
	}
	db, err := t.open(ctx, year, created)
	if err == nil {
		db.isNew = true
	}
	return db, err
}

func pageParent(id string) api.Object {
	return api.Object{"type": "page_id", "page_id": id}
}
