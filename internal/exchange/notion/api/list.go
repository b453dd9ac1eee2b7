package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
)

const pageSize = 100

type list[T any] struct {
	Results       []T
	HasMore       bool                  `json:"has_more"`
	NextCursor    string                `json:"next_cursor"`
	RequestStatus struct{ Type string } `json:"request_status"`
}

// List reads every page of a list.
func List[T any](ctx context.Context, c Client, path string, query url.Values) ([]T, error) {
	if query == nil {
		query = url.Values{}
	}
	query.Set("page_size", strconv.Itoa(pageSize))
	var all []T
	for {
		var reply list[T]
		if err := c.Get(ctx, path+"?"+query.Encode(), &reply); err != nil {
			return nil, err
		}
		all = append(all, reply.Results...)
		if !reply.HasMore {
			return all, nil
		}
		query.Set("start_cursor", reply.NextCursor)
	}
}

// Query returns the live rows of a data source that pass a filter, oldest
// first. The filter may be nil, and may not nest compound filters.
func (c Client) Query(ctx context.Context, source string, filter Object) ([]Page, error) {
	var rows []Page
	seen := map[string]bool{}
	window := filter
	for {
		found, complete, err := c.queryWindow(ctx, source, window)
		if err != nil {
			return nil, err
		}
		before := len(seen)
		for _, row := range found {
			if !seen[row.ID] && !row.InTrash && !row.IsArchived {
				rows = append(rows, row)
			}
			seen[row.ID] = true
		}
		if complete {
			return rows, nil
		}
		if len(seen) == before {
			return nil, errors.New("more rows were created in one minute than Notion lets a query return")
		}
		// One query ends at 10,000 rows. Times are whole minutes, so the windows overlap.
		window = Object{"timestamp": "created_time", "created_time": Object{"on_or_after": found[len(found)-1].CreatedTime}}
		if filter != nil {
			window = Object{"and": []Object{filter, window}}
		}
	}
}

func (c Client) queryWindow(ctx context.Context, source string, filter Object) (rows []Page, complete bool, err error) {
	body := Object{"page_size": pageSize, "sorts": []Object{{"timestamp": "created_time", "direction": "ascending"}}}
	if filter != nil {
		body["filter"] = filter
	}
	for {
		var reply list[Page]
		if err := c.send(ctx, http.MethodPost, "/data_sources/"+source+"/query", body, &reply, nil); err != nil {
			return nil, false, err
		}
		rows = append(rows, reply.Results...)
		if !reply.HasMore {
			return rows, reply.RequestStatus.Type != "incomplete", nil
		}
		body["start_cursor"] = reply.NextCursor
	}
}

// Related returns the ids in a relation of a row, which itself shows only the first 25.
func (c Client) Related(ctx context.Context, row Page, property string) ([]string, error) {
	value := row.Properties[property]
	var ids []string
	if !value.HasMore {
		for _, target := range value.Relation {
			ids = append(ids, target.ID)
		}
		return ids, nil
	}
	items, err := List[struct{ Relation Ref }](ctx, c, "/pages/"+row.ID+"/properties/"+url.PathEscape(PlainID(value.ID)), nil)
	for _, item := range items {
		ids = append(ids, item.Relation.ID)
	}
	return ids, err
}
