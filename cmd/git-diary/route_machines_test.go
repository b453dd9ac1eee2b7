package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRouteToAClientStandsAgainstAnotherMachinesWordOnSomethingElse(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string][][]string{
		"a folder's share ends":  {{"team", "share", "~/work"}, {"team", "unshare", "~/work"}},
		"its own share ends":     {{"team", "share"}, {"team", "unshare"}},
		"a folder goes to a job": {{"init", "--diary", "job"}, {"route", "--diary", "job", "~/work"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			own, client := newSyncHost(t), newSyncHost(t)
			desk, laptop := syncTwoMachines(own)
			desk, laptop = cloneOf(desk, "work/bank"), cloneOf(laptop, "work/bank")
			laptop.Diary("init", "--diary", "client", "--repo", client.url)
			laptop.Diary("route", "--diary", "client")
			newSyncHost(t).foundWith(desk)
			for _, command := range commands {
				desk.Diary(command...)
			}
			syncAll(desk, laptop)

			recordTurns(t, laptop, "The aardvark")
			trustNote(t, laptop.In(laptop.Home), "For myself")
			laptop.Diary("sync")
			client.holdsOnly("aardvark")
			own.holdsOnly("For myself", "aardvark")
			assert.Equal(t, "~/work/bank → client", laptop.Diary("route"))
		})
	}
}

func TestEndOfARouteToAClientTravels(t *testing.T) {
	t.Parallel()
	own, client := newSyncHost(t), newSyncHost(t)
	desk, laptop := syncTwoMachines(own)
	desk, laptop = cloneOf(desk, "bank"), cloneOf(laptop, "code/bank")
	laptop.Diary("init", "--diary", "client", "--repo", client.url)
	laptop.Diary("route", "--diary", "client")
	recordTurns(t, laptop, "The barnacle")
	syncAll(laptop, desk)

	desk.Diary("route", "--diary", "personal")
	syncAll(desk, laptop)
	recordTurns(t, laptop, "The aardvark")
	laptop.Diary("sync")
	client.holdsOnly("barnacle", "aardvark")
	own.holdsOnly("aardvark", "barnacle")
	assert.Equal(t, "~/code/bank (as set on another machine) → personal", laptop.Diary("route"))
}

func TestWholeTurnIsKeptWhereAnotherMachineHasSentItsSummary(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk := host.found("ada")
	desk, laptop := cloneOf(desk, "bank"), cloneOf(host.join("ada", desk), "bank")
	laptop.Diary("team", "share")
	desk.Diary("team", "share", "--level", "summary")
	s := recordTurns(t, desk, "The aardvark")
	desk.Diary("sync")

	s.copyTo(laptop)
	laptop.Diary("backfill")
	laptop.Diary("sync")
	host.holdsOnly("summary", "aardvark")
	assert.Equal(t, []string{"The aardvark"}, syncTitles(t, laptop))
}
