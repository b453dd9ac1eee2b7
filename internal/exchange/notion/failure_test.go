package notion

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/store/index"
)

// outage is a way in which the nth request of a run goes wrong.
type outage struct {
	fault notiontest.Fault
	lasts bool // all later requests of the run fail too
}

func outages() map[string]outage {
	return map[string]outage{
		"refused":             {notiontest.Fault{Status: 400}, false},
		"throttled":           {notiontest.Fault{Status: 429}, false},
		"conflict":            {notiontest.Fault{Status: 409}, false},
		"answer lost":         {notiontest.Fault{Lands: true}, false},
		"stored, then 504":    {notiontest.Fault{Status: 504, Lands: true}, false},
		"down":                {notiontest.Fault{Status: 503}, true},
		"stored, then no net": {notiontest.Fault{Lands: true}, true},
	}
}

// atEachRequest runs a job once for each request that it makes, with that
// request failing, and then once more, after which check must hold.
func atEachRequest(t *testing.T, set func(*testing.T) *scene, job func(*scene) error, check func(*testing.T, *scene)) {
	t.Helper()
	for name, o := range outages() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n := 1; ; n++ {
				s := set(t)
				s.Reset()
				s.Fail(func(r notiontest.Request) *notiontest.Fault {
					if r.Number == n {
						return &o.fault
					} else if r.Number > n && o.lasts {
						return &notiontest.Fault{Status: o.fault.Status}
					}
					return nil
				})
				err := job(s)
				if len(s.Requests()) < n {
					require.Greater(t, n, 8, "the job makes requests")
					return
				}
				if !o.lasts && o.fault.Status != http.StatusBadRequest {
					require.NoError(t, err, "a passing fault at request %d is retried", n)
					check(t, s)
				}
				s.Reset()
				require.NoError(t, job(s), "after a fault at request %d", n)
				check(t, s)
				require.False(t, t.Failed(), "after a fault at request %d", n)
			}
		})
	}
}

func pushing(items []index.Item, options PushOptions) func(*scene) error {
	return func(s *scene) error {
		_, err := s.Push(s.t.Context(), items, options)
		return err
	}
}

func hasFamily(t *testing.T, s *scene) {
	t.Helper()
	assert.Len(t, s.Databases(), 1)
	assert.ElementsMatch(t, []string{"Parent", "Child", "Later"}, s.Column("Name"))
	assert.ElementsMatch(t, []string{"", "", "Parent"}, s.Column("Depends On"))
}

func TestAFirstPushSurvivesAFaultAtEachRequest(t *testing.T) {
	t.Parallel()
	atEachRequest(t, newScene, pushing(family(), PushOptions{}), func(t *testing.T, s *scene) {
		hasFamily(t, s)
		assert.Len(t, s.Try(http.MethodGet, "/blocks/"+s.Root+"/children", nil)["results"], 1)
	})
}

func TestAForcedPushSurvivesAFaultAtEachRequest(t *testing.T) {
	t.Parallel()
	atEachRequest(t, func(t *testing.T) *scene {
		s := newScene(t).withSubItems()
		s.push(family()...)
		return s
	}, pushing(family(), PushOptions{Force: true}), func(t *testing.T, s *scene) {
		hasFamily(t, s)
		assert.ElementsMatch(t, []string{"", "", "Parent"}, s.Column("Parent item"))
	})
}

func TestEnsureSurvivesAFaultAtEachRequest(t *testing.T) {
	t.Parallel()
	atEachRequest(t, newScene, func(s *scene) error {
		_, err := s.Ensure(s.t.Context(), year, false)
		return err
	}, func(t *testing.T, s *scene) {
		assert.Len(t, s.Views(s.db()), 1+5)
	})
}

func TestARowThatTimesOutAfterItIsStoredIsNotDoubled(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.ensure()
	s.Client.Timeout = time.Second
	s.Fail(failing(notiontest.Request.IsNewRow, notiontest.Fault{Lands: true, Hangs: true}))
	assert.Equal(t, []Outcome{Pushed}, outcomes(s.push(work("Task", nil))))
	assert.Len(t, s.rows(), 1)
}

func TestARefusedRowFailsAloneAndALackOfAccessFailsAll(t *testing.T) {
	t.Parallel()
	for status, want := range map[int][]Outcome{400: {Pushed, Failed, Pushed}, 401: {Pushed, Failed, Failed}, 403: {Pushed, Failed, Failed}} {
		s := newScene(t)
		second := func(r notiontest.Request) bool { return r.IsNewRow() && strings.Contains(r.Body, "Second") }
		s.Fail(failing(second, notiontest.Fault{Status: status}))
		result, err := s.Push(t.Context(), []index.Item{work("First", nil), work("Second", nil), work("Third", nil)}, PushOptions{})
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "--force")
		assert.Equal(t, want, outcomes(result))
		requests := s.Requests()
		assert.Equal(t, status != 400, second(requests[len(requests)-1]))
	}
}
