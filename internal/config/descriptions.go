package config

import (
	"reflect"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// descriptions holds what an editor shows for each field, by type and JSON name.
var descriptions = map[reflect.Type]map[string]string{
	reflect.TypeFor[Config](): {
		"agents":               "The agents, by name. Without it, the agent CLIs on PATH are used.",
		"roles":                "Which agents fill each role. One left out uses the executor's.",
		"on_rate_limit":        "What a task does when its agent is rate-limited.",
		"on_connection_error":  "Whether a task stops or waits when its agent cannot be reached and has no fallback.",
		"cool_down":            "How long an agent that is down is passed over at first. It doubles each time.",
		"max_cool_down":        "The longest cool-down.",
		"concurrency":          "Agent runs at once on this machine.",
		"max_cost_usd_per_day": "The cap on all agents' spend in a UTC day. 0 is no cap.",
		"silence_timeout":      "Ends an agent that is silent for this long with no tool running.",
		"defaults":             "Task fields for the tasks that leave them out.",
		"profiles":             "The numbers of each persistence profile.",
		"classes":              "The profile of each class, over the built-in mapping.",
		"review_repair_rounds": "How many repairs one task may have.",
		"approval_requests":    "How often an executor may ask leave within one iteration.",
		"blocker_extensions":   "How often an approved blocker may add a profile's budget.",
		"retry_planned_delay":  "How long a task stays retry-planned.",
		"antipatterns":         "Tunes the anti-pattern registry.",
		"sandbox":              "Whether agents, checks and setup run in bubblewrap.",
		"browser":              "The path of Chromium. Without it, PATH is searched.",
		"notify":               "Where notifications go.",
		"factory":              "Lets the lanes call agents, even if it is empty.",
		"ports":                "The preferred ports. One that is taken is replaced by a free one.",
		"temporal":             "An outside Temporal service, in place of the embedded one.",
		"remote":               "The git remote, by name or URL, through which work travels to and from other machines.",
	},
	reflect.TypeFor[agent.Config](): {
		"kind":                       "How the agent is run.",
		"model":                      "The model to ask for.",
		"family":                     "The model's family, by which a critic counts as independent.",
		"command":                    "The program and arguments of kind command. For a CLI it replaces the program's name.",
		"args":                       "More arguments for the program.",
		"env":                        "Variables to set for the agent.",
		"base_url":                   "The endpoint of kind openai.",
		"api_key_env":                "The variable that holds the key of kind openai.",
		"max_concurrency":            "Runs of this agent at once. 0 is no limit.",
		"max_cost_usd_per_day":       "The cap on this agent's spend in a UTC day. 0 is no cap.",
		"rate_limit_detection":       "Replaces the preset by which a rate limit is recognised.",
		"connection_error_detection": "Replaces the preset by which a connection error is recognised.",
	},
	reflect.TypeFor[agent.Detection](): {
		"exit_codes": "Exit codes that mean this failure.",
		"patterns":   "Regular expressions that mean this failure, matched without regard to case.",
	},
	reflect.TypeFor[Roles](): {
		"executor":  "Does the work.",
		"commander": "Writes new plans and judges blockers.",
		"critic":    "Reviews finished work.",
		"reporter":  "Writes summaries.",
	},
	reflect.TypeFor[Role](): {
		"agent":    "A declared agent, or the kind of a CLI.",
		"fallback": "The agent that stands in when the first is unavailable.",
	},
	reflect.TypeFor[policy.Profiles](): {
		"standard":   "For routine work.",
		"persistent": "For tasks with no class.",
		"exhaustive": "For work that is worth the most tries.",
	},
	reflect.TypeFor[policy.Limits](): {
		"max_iterations": "The most iterations of a task.",
		"stalls":         "Stalls in a row that end an approach.",
		"fruitless":      "Fruitless iterations in a row that end any approach but the first.",
		"approaches":     "Approaches that may end before the Blocker Test.",
		"diminishing":    "Changes without improvement that mean diminishing returns.",
	},
	reflect.TypeFor[AntiPatterns](): {
		"skip_at":            "The count of failures from which an approach is skipped.",
		"archive_after_days": "Days unseen after which an entry moves to the archive.",
	},
	reflect.TypeFor[Notify](): {
		"command": "A command that is given each notification as JSON.",
		"webhook": "A URL that is sent each notification as JSON.",
	},
	reflect.TypeFor[Factory](): {
		"theme":                "What Discovery looks for.",
		"sources":              "URLs of feeds, JSON and pages that Discovery reads.",
		"cron":                 "When the lanes are swept.",
		"max_runs_per_day":     "The cap on the lanes' agent runs in a UTC day.",
		"max_cost_usd_per_day": "The cap on the lanes' spend in a UTC day.",
	},
	reflect.TypeFor[Ports](): {
		"temporal":    "The embedded Temporal server's port.",
		"temporal_ui": "The Temporal UI's port.",
		"dashboard":   "The dashboard's port.",
	},
	reflect.TypeFor[Temporal](): {
		"address":   "The service's host and port.",
		"namespace": "The namespace, which serves one workspace.",
	},
	reflect.TypeFor[task.Spec](): {
		"id":                    "Names the task and its branch. Without it, one is made from the goal.",
		"goal":                  "What to do.",
		"checks":                "Shell commands that decide completion.",
		"metric":                "A command whose last printed number scores the work.",
		"metric_direction":      "Which way the metric improves.",
		"metric_min_delta":      "The least gain that counts as an improvement.",
		"class":                 "The sort of work, which picks the profile.",
		"persistence":           "The profile, whatever the class.",
		"review":                "Whether finished work is reviewed, and whether the critic must be independent.",
		"protect":               "Globs that agents may not change.",
		"base":                  "The commit to start from. Without it, HEAD when the task is added.",
		"setup":                 "A command run once in a new worktree.",
		"copy":                  "Untracked files to copy into the worktree. They are never committed.",
		"allow":                 "Command prefixes that the executor may run, beyond the programs in checks and setup.",
		"priority":              "Orders the tasks that have not started.",
		"lock":                  "Tasks with the same lock never run at once.",
		"after":                 "The ids of tasks that must complete first.",
		"timeout":               "The limit on each agent run, check, metric, setup or approved command.",
		"max_cost_usd":          "The cap on the task's spend.",
		"executor_by":           "The task's executor.",
		"fallback_executor_by":  "The agent that stands in for the executor.",
		"commander_by":          "The task's commander.",
		"fallback_commander_by": "The agent that stands in for the commander.",
		"critic_by":             "The task's critic.",
		"fallback_critic_by":    "The agent that stands in for the critic.",
		"reporter_by":           "The task's reporter.",
		"fallback_reporter_by":  "The agent that stands in for the reporter.",
		"on_rate_limit":         "What the task does when its agent is rate-limited.",
	},
}
