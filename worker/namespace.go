package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/types/known/durationpb"

	"dogged/internal/config"
	"dogged/internal/poll"
	"dogged/starter"
	"dogged/workflows"
)

const (
	// ownerID names a workflow that nothing runs. That it is open says whose the namespace is, and
	// needs no right but the one to start workflows. No task's id holds a slash.
	ownerID   = "dogged/owner"
	ownerMemo = "workspace"

	retention = 30 * 24 * time.Hour
	// namespaceLag is how long an outside service may take to see a change to a namespace.
	namespaceLag = 30 * time.Second
)

// owner is the workspace that a namespace serves.
type owner struct {
	ID    string `json:"id"`
	Place string `json:"place"`
}

// moveIn makes an outside service's namespace this workspace's.
func (h *Host) moveIn(ctx context.Context) error {
	err := h.claimNamespace(ctx)
	if isNamespaceMissing(err) {
		_, refusal := h.Client.WorkflowService().RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
			Namespace: h.Service.Namespace, WorkflowExecutionRetentionPeriod: durationpb.New(retention),
		})
		if _, exists := errors.AsType[*serviceerror.NamespaceAlreadyExists](refusal); refusal != nil && !exists {
			return fmt.Errorf("the namespace %s does not exist, and Dogged may not create it: %w", h.Service.Namespace, refusal)
		}
		eventually(ctx, func() bool {
			err = h.claimNamespace(ctx)
			return !isNamespaceMissing(err)
		})
	}
	if err == nil {
		h.searchable = h.canSearch(ctx) || h.addSearchAttributes(ctx)
	}
	return err
}

func isNamespaceMissing(err error) bool {
	_, missing := errors.AsType[*serviceerror.NamespaceNotFound](err)
	return missing
}

func eventually(ctx context.Context, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, namespaceLag)
	defer cancel()
	return poll.Until(ctx, 250*time.Millisecond, func() (bool, error) { return holds(), nil }) == nil
}

func (h *Host) claimNamespace(ctx context.Context) error {
	machine, _ := os.Hostname() // only for the message
	_, err := h.Client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: ownerID, TaskQueue: ownerID, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		Memo:          map[string]any{ownerMemo: owner{ID: h.Workspace.ID, Place: machine + ":" + h.Workspace.Root}},
		StaticSummary: "Marks this namespace as one Dogged workspace's",
	}, "NamespaceOwner")
	if err != nil {
		return fmt.Errorf("claim the namespace %s: %w", h.Service.Namespace, err)
	}
	described, err := h.Client.DescribeWorkflowExecution(ctx, ownerID, "")
	if err != nil {
		return fmt.Errorf("claim the namespace %s: %w", h.Service.Namespace, err)
	}
	var current owner
	err = converter.GetDefaultDataConverter().FromPayload(described.GetWorkflowExecutionInfo().GetMemo().GetFields()[ownerMemo], &current)
	if err != nil || current.ID == h.Workspace.ID {
		return err
	}
	return starter.InputError{Err: fmt.Errorf("the namespace %s serves another workspace, at %s.\n"+
		"Give this one its own: set temporal.namespace in %s. To work for that one from here, run `dogged worker`.\n"+
		"If that one is gone for good: temporal workflow terminate --namespace %[1]s --workflow-id %[4]s",
		h.Service.Namespace, current.Place, config.FileName, ownerID)}
}

// canSearch tries the attributes, which needs no right to list them.
func (h *Host) canSearch(ctx context.Context) bool {
	query := strings.Join(workflows.Keywords(), " = 'x' AND ") + " = 'x'"
	_, err := h.Client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
	return err == nil
}

func (h *Host) addSearchAttributes(ctx context.Context) bool {
	attributes := map[string]enums.IndexedValueType{}
	for _, keyword := range workflows.Keywords() {
		attributes[keyword] = enums.INDEXED_VALUE_TYPE_KEYWORD
	}
	_, err := h.Client.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
		Namespace: h.Service.Namespace, SearchAttributes: attributes,
	})
	if err != nil {
		h.Log.Warn("Temporal's tools cannot filter tasks until the keyword search attributes "+
			strings.Join(workflows.Keywords(), ", ")+" are added", "error", err)
	}
	return err == nil && eventually(ctx, func() bool { return h.canSearch(ctx) })
}
