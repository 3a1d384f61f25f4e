package server

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/server/api/matchingservice/v1"
	taskqueuespb "go.temporal.io/server/api/taskqueue/v1"
	"go.temporal.io/server/common/namespace"
	"go.temporal.io/server/common/resource"
	"google.golang.org/grpc"
)

const (
	backlogTimeout  = 5 * time.Second
	backlogInterval = time.Millisecond
)

// backlogGate holds the first polls of an activity queue until its backlog is
// in memory. Each priority is read from disk by itself, so after a start a poll
// would otherwise get whichever was read first.
type backlogGate struct {
	namespaces namespace.Registry
	matching   resource.MatchingClient
	loads      sync.Map // of [2]string{namespace, queue} to *sync.Once
}

func gateBacklogs(namespaces namespace.Registry, matching resource.MatchingClient) []grpc.UnaryServerInterceptor {
	gate := &backlogGate{namespaces: namespaces, matching: matching}
	return []grpc.UnaryServerInterceptor{gate.intercept}
}

func (g *backlogGate) intercept(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if poll, ok := request.(*workflowservice.PollActivityTaskQueueRequest); ok {
		name, queue := poll.GetNamespace(), poll.GetTaskQueue().GetName()
		load, _ := g.loads.LoadOrStore([2]string{name, queue}, new(sync.Once))
		load.(*sync.Once).Do(func() { g.await(ctx, name, queue) })
	}
	return next(ctx, request)
}

// await gives up on any error, which the poll itself will meet and report.
func (g *backlogGate) await(ctx context.Context, name, queue string) {
	id, err := g.namespaces.GetNamespaceID(namespace.Name(name))
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, backlogTimeout)
	defer cancel()
	for {
		description, err := g.matching.DescribeTaskQueuePartition(ctx, &matchingservice.DescribeTaskQueuePartitionRequest{
			NamespaceId:                   id.String(),
			TaskQueuePartition:            &taskqueuespb.TaskQueuePartition{TaskQueue: queue, TaskQueueType: enums.TASK_QUEUE_TYPE_ACTIVITY},
			Versions:                      &taskqueue.TaskQueueVersionSelection{Unversioned: true},
			ReportInternalTaskQueueStatus: true,
		})
		if err != nil || isLoaded(description) {
			return
		}
		time.Sleep(backlogInterval)
	}
}

func isLoaded(description *matchingservice.DescribeTaskQueuePartitionResponse) bool {
	for _, version := range description.GetVersionsInfoInternal() {
		for _, priority := range version.GetPhysicalTaskQueueInfo().GetInternalTaskQueueStatus() {
			if priority.GetLoadedTasks() == 0 && priority.GetReadLevel() < priority.GetMaxReadLevel() {
				return false
			}
		}
	}
	return true
}
