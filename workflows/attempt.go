package workflows

import (
	"fmt"
	"strings"

	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/internal/worktree"
)

// trendLength is how many of the latest measurements a report of diminishing returns shows.
const trendLength = 8

type iterated = activities.Result[activities.Iterated]

func (t *taskRun) attempt(ctx workflow.Context) error {
	in := t.newIteration(prompt.Attempt, t.Course.Iterations+1)
	result, err := t.iterate(ctx, in, func() workflow.Future {
		return workflow.ExecuteActivity(withAgentOptions(ctx, in.Call, t.describe(in)), agents.Iterate, in)
	})
	if err != nil || t.Pending != nil {
		return err
	}
	verdict, move := t.Course.Attempted(result.Value.Iteration)
	t.addRow(in, result, verdict, "")
	t.move(move)
	return nil
}

func (t *taskRun) newIteration(step prompt.Step, number int) activities.Iteration {
	in := activities.Iteration{Call: t.newCall(step), Step: step, Reopened: t.Reopened, MayAskLeave: t.Course.MayAskLeave()}
	in.Brief.Iteration = number
	if !t.Course.HasBaseline() {
		return in
	}
	in.Head = t.Head
	if best := t.Course.Best; t.Course.Approach.Dropped && best.Tree != t.Head.Tree {
		in.RestartFrom = worktree.Snapshot{Commit: best.Commit, Tree: best.Tree}
		in.Brief.Failing, in.Brief.Score = t.BestFailing, best.Score
		in.Brief.AddNotice("The last approach was dropped, and the files are back at the best checkpoint.")
	}
	return in
}

func (t *taskRun) describe(in activities.Iteration) string {
	return fmt.Sprintf("iteration %d, %s, %s", in.Brief.Iteration, in.Brief.ApproachID, t.Executor)
}

// iterate runs an attempt or a repair and takes in all but its verdict. If the executor asked for
// approval, the task is parked and there is none.
func (t *taskRun) iterate(ctx workflow.Context, in activities.Iteration, start func() workflow.Future) (iterated, error) {
	result, err := send[activities.Iterated](ctx, t, in.Call, start)
	t.scorePilot(&result.Value)
	out := result.Value
	t.addWriters(result.Families)
	if out.Baseline != nil {
		t.setBaseline(*out.Baseline)
	}
	if out.Head.Commit != "" {
		t.Head = out.Head
		if t.Course.Approach.Dropped {
			t.Course.RestartFromBest()
			t.Memory.Failing = t.BestFailing
		}
	}
	if err != nil {
		return result, err
	}
	t.Executor, t.Memory.Notices = result.Agent, nil
	if len(out.Undone) > 0 {
		t.Memory.AddNotice("Your changes to these protected files were undone: " + strings.Join(out.Undone, ", "))
	}
	if len(out.Denied) > 0 {
		t.Memory.AddNotice(fmt.Sprintf("These were denied, and will be again: %q", out.Denied))
	}
	if out.Request != nil {
		t.Course.Requests++
		t.askLeave(*out.Request)
	}
	return result, nil
}

func (t *taskRun) setBaseline(baseline activities.Baseline) {
	t.Course.SetBaseline(baseline.Checkpoint)
	baseline.Tell(&t.Memory)
	t.HeldStamp, t.BestFailing, t.Trend = nil, baseline.Failing, nil
	t.addToTrend(baseline.Checkpoint)
	t.event(task.Event{Type: task.EventBaseline, Message: "baseline: " + measured(baseline.Checkpoint.Passing(), len(t.spec.Checks), baseline.Checkpoint.Score)})
}

func (t *taskRun) addToTrend(point policy.Checkpoint) {
	switch {
	case t.Course.Metric == nil:
		t.Trend = append(t.Trend, float64(point.Passing()))
	case point.Score != nil:
		t.Trend = append(t.Trend, *point.Score)
	}
	t.Trend = t.Trend[max(0, len(t.Trend)-trendLength):]
}

// addRow logs the iteration that the course has just taken in.
func (t *taskRun) addRow(in activities.Iteration, result iterated, verdict policy.Verdict, repair policy.Settlement) {
	out, point := result.Value, result.Value.Iteration.Checkpoint
	t.LastRow = task.Attempt{
		TS: t.now(), TaskID: t.id, ApproachID: in.Brief.ApproachID, Iteration: in.Brief.Iteration, Verdict: verdict,
		Note: out.Note, Learning: out.Learning, EvidenceRef: workspace.EvidenceRef(t.id, in.Key),
		Agent: result.Agent, Commit: point.Commit, ChecksPassed: point.Passing(), ChecksTotal: len(point.Passed), Metric: point.Score,
		Repair: repair, Denied: out.Denied, Undone: out.Undone,
	}
	t.Memory.AddAttempt(t.LastRow)
	t.Memory.Failing = out.Failing
	if t.Course.Best.Commit == point.Commit {
		t.BestFailing = out.Failing
	}
	t.addToTrend(point)
	t.logRow()
}

// logRow writes the last row, or writes it again: a review or a replan may yet change its verdict.
func (t *taskRun) logRow() {
	row := t.LastRow
	t.unrecorded.Attempts = append(t.unrecorded.Attempts, row)
	message := fmt.Sprintf("iteration %d, %s, %s: %s, %s", row.Iteration, row.ApproachID, row.Agent, row.Verdict, measured(row.ChecksPassed, row.ChecksTotal, row.Metric))
	if t.job.Lane.Routine() {
		message = fmt.Sprintf("iteration %d: %s", row.Iteration, row.Verdict)
	}
	if row.Note != "" {
		message += ": " + task.FirstLine(row.Note, 200)
	}
	t.event(task.Event{
		Key: fmt.Sprintf("iteration:%d", row.Iteration), Type: task.EventIteration, Message: message,
		Iteration: row.Iteration, ApproachID: row.ApproachID, Verdict: string(row.Verdict), Agent: row.Agent,
	})
}

func measured(passed, total int, score *float64) string {
	text := fmt.Sprintf("%d of %d checks pass", passed, total)
	if total == 0 {
		text = "no checks"
	}
	if score != nil {
		text += fmt.Sprintf(", metric %g", *score)
	}
	return text
}
