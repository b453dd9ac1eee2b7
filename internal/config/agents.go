package config

// When an agent is invited to reflect.
var (
	CheckinHeartbeat = Define(Setting{
		Key: "checkin.heartbeat", Default: "false", Check: boolean, Help: "Invite the agent to reflect now and then, along with a prompt",
	})
	CheckinHeartbeatInterval = Define(Setting{
		Key: "checkin.heartbeatinterval", Default: "30m", Check: period, Help: "The mean time between heartbeats; each is within half of it",
	})
	CheckinRest = Define(Setting{
		Key: "checkin.rest", Default: "false", Check: boolean, Help: "Invite the agent to expand its marks after a turn has ended",
	})
	CheckinRestInterval = Define(Setting{
		Key: "checkin.restinterval", Default: "15m", Check: period, Help: "The least time between rest points",
	})
	CheckinCompaction = Define(Setting{
		Key: "checkin.compaction", Default: "false", Check: boolean, Help: "Invite the agent to reflect when its context is compacted",
	})
	CheckinEnd = Define(Setting{
		Key: "checkin.end", Default: "false", Check: boolean, Help: "Invite the agent to reflect on a session that has ended, in the next one",
	})
)

// What an agent may recall.
var (
	RecallScope = Define(Setting{
		Key: "recall.scope", Default: "project", Check: OneOf("project", "all"),
		Help: "With all, an agent may recall every project, not only the one that it works in",
	})
	RecallProject = Define(Setting{
		Key: "recall.project", Multi: true, Help: "A project, by name or origin, that an agent may recall from any other",
	})
	RecallStart = Define(Setting{
		Key: "recall.start", Default: "false", Check: boolean,
		Help: "Start each session with a few lines on where the project's work stopped",
	})
)
