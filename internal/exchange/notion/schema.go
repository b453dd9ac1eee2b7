package notion

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
)

// The columns. All but the last two are also agent-diary's.
const (
	colName         = "Name"
	colDate         = "Date"
	colProject      = "Project"
	colBranch       = "Branch"
	colCategories   = "Categories"
	colFiles        = "Files"
	colCommits      = "Commits"
	colLines        = "Lines"
	colSession      = "Session ID"
	colIndex        = "Task Index"
	colPurpose      = "Purpose"
	colStatus       = "Status"
	colPriority     = "Priority"
	colGroup        = "Task Group"
	colDependsOn    = "Depends On"
	colPeriod       = "Work Period"
	colNextAction   = "Next Action"
	colBlockReason  = "Block Reason"
	colBlocked      = "Blocked"
	colCarryover    = "Carryover"
	colReview       = "Review Status"
	colLastReviewed = "Last Reviewed"
	colSchema       = "Schema Version"
	colAuthor       = "Author"
	colDiaryID      = "Diary ID"
)

type column struct {
	name, kind string
	options    []string // declared at creation, for their order and so that filters can name them
}

func columns() []column {
	return []column{
		{colName, "title", nil},
		{colDate, "date", nil},
		{colProject, "select", nil},
		{colBranch, "select", nil},
		{colCategories, "multi_select", nil},
		{colFiles, "number", nil},
		{colCommits, "number", nil},
		{colLines, "number", nil},
		{colSession, "rich_text", nil},
		{colIndex, "number", nil},
		{colPurpose, "select", nil},
		{colStatus, "select", task.Statuses()},
		{colPriority, "select", task.Priorities()},
		{colGroup, "select", nil},
		{colDependsOn, "relation", nil},
		{colPeriod, "date", nil},
		{colNextAction, "rich_text", nil},
		{colBlockReason, "rich_text", nil},
		{colBlocked, "checkbox", nil},
		{colCarryover, "checkbox", nil},
		{colReview, "select", []string{task.NeedsReview, task.Reviewed, task.Deferred}},
		{colLastReviewed, "date", nil},
		{colSchema, "select", nil},
		{colAuthor, "select", nil},
		{colDiaryID, "rich_text", nil},
	}
}

func (c column) definition(source string) api.Object {
	settings := api.Object{}
	if c.kind == "relation" {
		settings = api.Object{"data_source_id": source, "single_property": api.Object{}}
	}
	if c.options != nil {
		settings["options"] = options(c.options)
	}
	return api.Object{c.kind: settings}
}

func options(names []string) []api.Option {
	list := make([]api.Option, len(names))
	for i, name := range names {
		list[i].Name = name
	}
	return list
}

// initialSchema lacks the relation, which needs the id of the data source.
func initialSchema() api.Object {
	schema := api.Object{}
	for _, c := range columns() {
		if c.kind != "relation" {
			schema[c.name] = c.definition("")
		}
	}
	return schema
}

// database is one year's database, by its first data source.
type database struct {
	Workspace
	id, url, source string
	properties      map[string]api.Property
	isNew           bool
}

func (db *database) readSchema(ctx context.Context) error {
	var source struct{ Properties map[string]api.Property }
	if err := db.Client.Get(ctx, "/data_sources/"+db.source, &source); err != nil {
		return err
	}
	db.properties = source.Properties
	return nil
}

// property returns a column under its name in this database. A data source has
// one title, which the user may have renamed.
func (db *database) property(column string) (name string, property api.Property) {
	if column == colName {
		for name, property := range db.properties {
			if property.Type == "title" {
				return name, property
			}
		}
	}
	return column, db.properties[column]
}

func (db *database) missingColumns() (names []string) {
	for _, c := range columns() {
		if _, property := db.property(c.name); property.Type == "" {
			names = append(names, c.name)
		}
	}
	return names
}

// addColumns sends only the columns that are absent: to name a select that
// exists would empty it on every row.
func (db *database) addColumns(ctx context.Context) error {
	missing, added := db.missingColumns(), api.Object{}
	if len(missing) == 0 {
		return nil
	}
	for _, c := range columns() {
		if slices.Contains(missing, c.name) {
			added[c.name] = c.definition(db.source)
		}
	}
	landed := func() bool { return len(db.missingColumns()) < len(missing) }
	return db.changeSchema(ctx, "adding the properties "+strings.Join(missing, ", "), added, landed)
}

// changeSchema sends properties. After a lost answer, landed judges the schema as it then is.
func (db *database) changeSchema(ctx context.Context, what string, properties api.Object, landed func() bool) error {
	err := db.Client.Write(ctx, http.MethodPatch, "/data_sources/"+db.source, api.Object{"properties": properties}, nil, func() (bool, error) {
		err := db.readSchema(ctx)
		return landed(), err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return db.readSchema(ctx)
}

// fits reports whether a column is there, with the type that we write.
func (db *database) fits(name string) bool {
	_, property := db.property(name)
	return slices.ContainsFunc(columns(), func(c column) bool { return c.name == name && c.kind == property.Type })
}

// misfit says that the user has changed a column's type. Changing it back is
// left to them, since it can lose values.
func (db *database) misfit(c column) error {
	if _, property := db.property(c.name); property.Type != "" && property.Type != c.kind {
		return fmt.Errorf("the property %q has the type %s, not %s, so it is not filled; rename it in Notion and run `git diary notion ensure`", c.name, property.Type, c.kind)
	}
	return nil
}

// option returns the database's spelling of an option, since Notion refuses
// two that differ only in case, and whether it has that option.
func (db *database) option(column, name string) (string, bool) {
	property := db.properties[column]
	for _, option := range slices.Concat(property.Select.Options, property.MultiSelect.Options) {
		if strings.EqualFold(option.Name, name) {
			return option.Name, true
		}
	}
	return name, false
}

// useOption is [database.option] for a value that is about to create its option.
func (db *database) useOption(column, name string) string {
	name, exists := db.option(column, name)
	if property := db.properties[column]; !exists {
		property.Select.Options = append(property.Select.Options, api.Option{Name: name})
		db.properties[column] = property
	}
	return name
}
