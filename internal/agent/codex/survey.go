package codex

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// The kinds that carry the conversation, and the remarks beside it.
const (
	conversation = "item_completed user_message agent_message exec_command_end patch_apply_end mcp_tool_call_end web_search_end " +
		"function_call function_call_output custom_tool_call custom_tool_call_output local_shell_call web_search_call " +
		"tool_search_call image_generation_call"
	remarks = "session_meta turn_context token_usage_record retained_context world_state compacted inter_agent_communication_metadata " +
		"message reasoning additional_tools ghost_snapshot tool_search_output compaction token_count task_started task_complete turn_aborted error " +
		"agent_reasoning agent_reasoning_raw_content context_compacted thread_settings_applied thread_goal_updated thread_name_updated " +
		"thread_rolled_back entered_review_mode exited_review_mode"
)

func (r *reader) Survey(path string) agent.Survey {
	bare := readHeader(path).bare
	return transcript.Survey(path, func(line jsonl.Value) (transcript.Verdict, string) {
		kind, payload := line.Get("type"), line.Get("payload")
		switch {
		case bare && !kind.Exists():
			return transcript.Passed, ""
		case kind.Is("event_msg"), kind.Is("response_item"):
			kind = payload.Get("type")
		}
		if slices.ContainsFunc(strings.Fields(conversation), kind.Is) {
			return transcript.Taken, ""
		}
		return transcript.PassedIf(kind, remarks), payload.Get("cli_version").Text()
	})
}
