package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/task"
	"dogged/internal/workspace"
)

// laneActivities names each lane's activity, which activities.Lanes has as a method.
var laneActivities = [...]string{
	policy.LanePortfolio: "PortfolioReview", policy.LanePrompts: "PromptSelfReview", policy.LaneCritic: "Critic",
	policy.LaneAntiPatterns: "AntiPatternUpdate", policy.LaneDiscovery: "Discovery", policy.LanePilot: "Pilot",
	policy.LaneLearning: "Learning", policy.LaneCleanup: "Cleanup", policy.LaneVerification: "Verification",
	policy.LaneDigest: "Digest", policy.LaneRefill: "Refill",
}

// laneIsDue reports whether the next step is a lane's activity. For a routine task every step is;
// for a pilot, those until it has its design.
func (t *taskRun) laneIsDue() bool {
	return t.job.Lane.Routine() || (t.job.Lane == policy.LanePilot && t.job.Design == nil && t.Move.Step != policy.StepEnd)
}

func (t *taskRun) runLane(ctx workflow.Context) error {
	if t.Move.Step == policy.StepEnd {
		t.Finished = true
		return nil
	}
	lane := t.job.Lane
	in := activities.LaneCall{Call: t.newCall(prompt.Step(lane.Class())), Job: t.job, Proposal: t.Proposal}
	in.Brief.Iteration++
	if t.Answered != nil {
		in.Decision = t.Answered.Answer.Decision
	}
	result, err := send[activities.Worked](ctx, t, in.Call, func() workflow.Future {
		return workflow.ExecuteActivity(withAgentOptions(ctx, in.Call, fmt.Sprintf("%s, iteration %d", lane.Name(), in.Brief.Iteration)), laneActivities[lane], in)
	})
	if err != nil {
		return err
	}
	worked := result.Value
	switch t.Answered, t.Proposal = nil, worked.Proposal; {
	case worked.Request != nil:
		t.askLeave(*worked.Request)
	case worked.Definition != nil:
		t.adoptDesign(*worked.Definition)
	default:
		t.addLaneRow(in, result)
	}
	return nil
}

func (t *taskRun) addLaneRow(in activities.LaneCall, result activities.Result[activities.Worked]) {
	var verdict policy.Verdict
	verdict, t.Move = t.Course.Worked(result.Value.Stored, result.Value.Note)
	t.LastRow = task.Attempt{
		TS: t.now(), TaskID: t.id, ApproachID: in.Brief.ApproachID, Iteration: in.Brief.Iteration, Verdict: verdict,
		Note: result.Value.Note, EvidenceRef: workspace.EvidenceRef(t.id, in.Key), Agent: result.Agent,
	}
	t.logRow()
}

func (t *taskRun) adoptDesign(pilot ledger.Definition) {
	t.spec, t.job = pilot.Spec, pilot.Job
	t.event(task.Event{Type: task.EventDesign, Note: t.job.Design.Plan, Message: fmt.Sprintf("designed, with %d checks", len(t.spec.Checks))})
}

// passRate names a pilot's metric.
const passRate = "pass-rate"

// scorePilot gives what an iteration measured a pilot's metric: the share of its checks that pass.
func (t *taskRun) scorePilot(out *activities.Iterated) {
	if t.job.Lane != policy.LanePilot || len(t.spec.Checks) == 0 {
		return
	}
	t.Course.Metric = &policy.Metric{Direction: policy.Up}
	score := func(point *policy.Checkpoint) {
		point.Score = new(float64(point.Passing()) / float64(len(t.spec.Checks)))
	}
	if score(&out.Iteration.Checkpoint); out.Baseline != nil {
		score(&out.Baseline.Checkpoint)
	}
}

// metricName says what a task's trend measures.
func (t *taskRun) metricName() string {
	switch {
	case t.Course.Metric == nil:
		return "checks"
	case t.spec.Metric == "":
		return passRate
	default:
		return t.spec.Metric
	}
}
