package workflows

import (
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/admission"
	"dogged/internal/config"
	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/workbench"
	"dogged/internal/workspace"
	"dogged/internal/worktree"
)

const oneDay = 24 * time.Hour

// stage runs a Task in Temporal's time-skipping suite, with a scripted cast of agents and the real
// Records on a real ledger.
type stage struct {
	*testing.T
	*cast
	spec    task.Spec
	records *activities.Records
	env     *testsuite.TestWorkflowEnvironment
	now     time.Time
	// cues are set on each new run of the workflow, until the task ends.
	cues []func()
	// runs counts the runs of the workflow.
	runs int
}

// newStage sets up a standard task with one check, whose executor follows the script.
func newStage(t *testing.T, script string) *stage {
	t.Helper()
	t.Parallel()
	root := gittest.New(t, gittest.Files{config.FileName: "agents: {script: {kind: command, command: [sh]}}\n"})
	ws := &workspace.Workspace{Root: root, Home: t.TempDir()}
	require.NoError(t, ws.Init())
	repo, err := worktree.Open(t.Context(), root)
	require.NoError(t, err)
	source, err := config.NewSource(root)
	require.NoError(t, err)
	books, err := ledger.Open(ws.LedgerPath())
	require.NoError(t, err)
	t.Cleanup(books.Close)
	gate, err := admission.Open(admission.Options{Ledger: books, Config: source, Freed: func() {}})
	require.NoError(t, err)
	return &stage{
		T: t, cast: &cast{script: script}, now: policy.Day(time.Now()),
		spec: task.Spec{ID: "fix", Goal: "Fix the parser", Checks: task.List{"make test"}, Persistence: policy.Standard},
		records: &activities.Records{
			Shop:   workbench.Shop{Workspace: ws, Repo: repo, Pool: proc.NewPool(), Config: source},
			Ledger: books, Gate: gate, Flights: activities.NewFlights(t.Context(), nil, "home"), Log: slog.Default(), Searchable: true,
			Exporter: &export.Exporter{Workspace: ws, Ledger: books, Config: source},
		},
	}
}

// at does something once the task has waited until this long after its run began.
func (s *stage) at(delay time.Duration, do func()) {
	s.cues = append(s.cues, func() { s.env.RegisterDelayedCallback(do, delay) })
}

// execute runs the workflow, and each run that it continues as, and returns its error.
func (s *stage) execute(launch *Launch) error {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	s.env = suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute).
		SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute}).
		SetStartWorkflowOptions(client.StartWorkflowOptions{ID: s.spec.ID, TaskQueue: TaskQueue})
	s.env.SetStartTime(s.now)
	s.env.RegisterWorkflow(Task)
	s.env.RegisterWorkflow(Repair)
	s.env.RegisterActivity(s.records)
	s.env.RegisterActivity(s.cast)
	for _, cue := range s.cues {
		cue()
	}
	s.env.ExecuteWorkflow(TaskType, s.spec, launch)
	s.now, s.runs = s.env.Now().UTC(), s.runs+1

	if next, continues := errors.AsType[*workflow.ContinueAsNewError](s.env.GetWorkflowError()); continues {
		require.Less(s, s.runs, 50, "the task does not end")
		var launch Launch
		require.NoError(s, converter.GetDefaultDataConverter().FromPayloads(next.Input, &s.spec, &launch))
		return s.execute(&launch)
	}
	s.cues = nil
	return s.env.GetWorkflowError()
}

// endsAs runs the task, and checks that Temporal and the ledger both say that it ended in a state.
func (s *stage) endsAs(state policy.State, launch *Launch) task.Outcome {
	s.Helper()
	var outcome task.Outcome
	err := s.execute(launch)
	if failed, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		require.NoError(s, failed.Details(&outcome), err)
	} else if cancelled, ok := errors.AsType[*temporal.CanceledError](err); ok {
		require.NoError(s, cancelled.Details(&outcome))
	} else {
		require.NoError(s, s.env.GetWorkflowResult(&outcome))
	}
	require.Equal(s, state, outcome.State, outcome.Reason)
	assert.Equal(s, state == policy.Complete, err == nil, "only a complete task succeeds")
	assert.Equal(s, outcome, s.detail().Outcome())
	return outcome
}

func (s *stage) run(state policy.State) task.Outcome {
	s.Helper()
	return s.endsAs(state, nil)
}

// retry reopens the task from the ledger, as a person would, with a script that completes it.
func (s *stage) retry(script string) {
	s.Helper()
	saved, err := s.records.Ledger.Progress(s.spec.ID)
	require.NoError(s, err)
	launch := Launch{Follows: s.detail().RunID, Retry: &Retry{By: "owner", Note: "try again", Base: "new-base"}}
	require.NoError(s, json.Unmarshal(saved, &launch.Progress))
	s.cast = &cast{script: script, trees: s.trees}
	s.endsAs(policy.Complete, &launch)
}

func (s *stage) detail() export.Detail {
	s.Helper()
	detail, err := export.ReadDetail(s.records.Ledger, s.spec.ID)
	require.NoError(s, err)
	return detail
}

// in checks that the query and the ledger both show a state.
func (s *stage) in(state policy.State) (status Status) {
	s.Helper()
	value, err := s.env.QueryWorkflow(QueryStatus)
	require.NoError(s, err)
	require.NoError(s, value.Get(&status))
	require.Equal(s, state, status.State, status.Reason)
	detail := s.detail()
	assert.Equal(s, state, detail.State)
	assert.Equal(s, status.PendingApproval, detail.PendingApproval)
	return status
}

// answerAt answers the approval on which the task must by then be parked.
func (s *stage) answerAt(delay time.Duration, state policy.State, decision policy.Decision) {
	s.at(delay, func() {
		s.env.SignalWorkflow(SignalApproval, task.Answer{ID: s.in(state).PendingApproval.ID, Decision: decision, By: "owner", Note: "a note"})
	})
}

// update sends an Update. What it points to is set once the Update is answered.
func (s *stage) update(name string, payload any) *error {
	answer := new(errors.New("the Update was not answered"))
	s.env.UpdateWorkflow(name, "", &testsuite.TestUpdateCallback{
		OnAccept: func() {}, OnReject: func(err error) { *answer = err }, OnComplete: func(_ any, err error) { *answer = err },
	}, payload)
	return answer
}

// rows returns the attempt log as "AP-01 stall" and the like.
func (s *stage) rows() (rows []string) {
	for _, row := range s.detail().Attempts {
		rows = append(rows, row.ApproachID+" "+string(row.Verdict))
	}
	return rows
}

func (s *stage) events(eventType task.EventType) []task.Event { return s.detail().EventsOf(eventType) }

// verdicts returns the verdict of each event of a type.
func (s *stage) verdicts(eventType task.EventType) (verdicts []string) {
	for _, event := range s.events(eventType) {
		verdicts = append(verdicts, event.Verdict)
	}
	return verdicts
}

func (s *stage) settlements() (settlements []policy.Settlement) {
	for _, reservation := range s.detail().Repairs {
		settlements = append(settlements, reservation.Settlement)
	}
	return settlements
}

func nTimes[T any](n int, item T) []T { return slices.Repeat([]T{item}, n) }
