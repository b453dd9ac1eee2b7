package app

import (
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/when"
)

// chosenZone returns the zone of the user's days. If their choice is not understood, it is the next best.
func (a *App) chosenZone() (*time.Location, error) {
	tz := a.Getenv("TZ")
	if tz == "" {
		return a.configuredZone()
	}
	if name := strings.TrimPrefix(tz, ":"); name != "Local" && name == time.Local.String() {
		return time.Local, nil // it is read already
	}
	zone, err := when.ParseTZ(tz)
	if err != nil {
		zone, _ = a.configuredZone() // one fault at a time
		return zone, fmt.Errorf("TZ=%q is not a time zone: %w", tz, err)
	}
	return zone, nil
}

func (a *App) configuredZone() (*time.Location, error) {
	name, err := a.config.Strict(config.TimeZone)
	if err != nil || name == "" {
		return time.Local, err
	}
	return when.ParseZone(name)
}

// useZone makes the chosen zone the local one. A fault in it stops no recording, so it is left to [App.ZoneFault].
func (a *App) useZone() {
	if zone, _ := a.chosenZone(); zone != nil && zone != time.Local {
		time.Local = zone
	}
}

// ZoneFault says why local days are not the user's. It is nil for an App that was never opened.
func (a *App) ZoneFault() error {
	if a.config == nil {
		return nil
	}
	_, err := a.chosenZone()
	return err
}

// NeedDays opens the App for work that is wrong in any other zone than the user's.
func (a *App) NeedDays() error {
	if err := a.open(); err != nil {
		return err
	}
	return a.ZoneFault()
}

func (a *App) checkZone() []health.Finding {
	if err := a.ZoneFault(); err != nil {
		return []health.Finding{failed(err.Error(), "Mend it. Until then recording goes on, but queries and reports fail.")}
	}
	return nil
}
