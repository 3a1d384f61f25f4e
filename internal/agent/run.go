package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"dogged/internal/proc"
)

// resultFile keeps a run's Result in its folder.
const resultFile = "result.json"

// Run runs the agent once. Called again with the same RunDir, it attaches to
// the live run or returns the same Result.
//
// Whatever befalls the agent is in the Result. An error is ctx's cause (see
// proc.Run.Wait) or Dogged's own trouble, and a later call then runs it afresh.
func Run(ctx context.Context, pool *proc.Pool, req Request) (Result, error) {
	var result Result
	path := filepath.Join(req.RunDir, resultFile)
	// A file that a crash left half written does not parse, and is made again.
	if kept, err := os.ReadFile(path); err == nil && json.Unmarshal(kept, &result) == nil {
		return result, nil
	}
	if err := req.Config.Validate(); err != nil {
		return Result{NotStarted: true, Failure: oneLine(fmt.Sprint("bad agent config: ", err))}, nil
	}
	if ctx.Err() != nil && !proc.Started(req.RunDir) {
		return Result{}, context.Cause(ctx)
	}
	result, err := runOnce(ctx, pool, req)
	if err != nil {
		return Result{}, err
	}
	encoded, err := json.Marshal(result)
	if err == nil {
		err = os.WriteFile(path, encoded, 0o644)
	}
	if err != nil {
		return Result{}, fmt.Errorf("keep the agent's result: %w", err)
	}
	return result, nil
}

func runOnce(ctx context.Context, pool *proc.Pool, req Request) (result Result, err error) {
	// The CLIs are given these paths, and run elsewhere.
	if req.WorkDir, err = filepath.Abs(req.WorkDir); err != nil {
		return result, err
	}
	if req.RunDir, err = filepath.Abs(req.RunDir); err != nil {
		return result, err
	}
	if req.Config.Kind == OpenAI {
		return callOpenAI(ctx, req)
	}
	files := filesOf(req)
	result, err = runProgram(ctx, pool, req, files)
	if !errors.Is(err, proc.ErrDetach) {
		files.remove()
	}
	return result, err
}

func runProgram(ctx context.Context, pool *proc.Pool, req Request, files *inputFiles) (Result, error) {
	p := programs[req.Config.Kind]
	spec := req.spec(p.invoke(req, files))
	if files.err != nil {
		return Result{}, fmt.Errorf("prepare %s's files: %w", req.Config.Kind, files.err)
	}
	run, err := pool.Start(spec)
	if err != nil {
		return Result{}, err
	}
	e := ended{transcript: newTranscript(newDetector(req)), req: req}
	if req.Config.Kind == Command {
		e.exit, err = run.Wait(ctx)
	} else {
		e.exit, err = followToEnd(ctx, run, e.transcript, req)
	}
	if err != nil {
		return Result{}, err
	}
	if err := e.exit.Err(); err != nil {
		return Result{}, err
	}
	if err := e.readTails(); err != nil {
		return Result{}, err
	}
	if reader, ok := p.(usageReader); ok {
		e.usage = reader.usage(files)
	}
	return e.result(), nil
}

func (r Request) spec(in invocation) proc.Spec {
	program := r.Config.Command
	if len(program) == 0 {
		program = []string{string(r.Config.Kind)}
	}
	return proc.Spec{
		Dir: r.RunDir, WorkDir: cmp.Or(in.dir, r.WorkDir), Stdin: []byte(in.preface + r.Prompt), Timeout: r.Timeout, Jail: r.Jail,
		Argv: slices.Concat(program, in.args, r.Config.Args),
		Env:  append(r.environ(), in.env...),
	}
}

func followToEnd(ctx context.Context, run *proc.Run, t *transcript, req Request) (proc.Exit, error) {
	f, err := newFollower(programs[req.Config.Kind], t, req.RunDir)
	if err != nil {
		return proc.Exit{}, err
	}
	defer f.close()
	if err := f.follow(ctx, run, req); err != nil {
		return proc.Exit{}, err
	}
	exit, err := run.Wait(ctx)
	if err != nil {
		return exit, err
	}
	return exit, f.finish()
}

func (e *ended) readTails() (err error) {
	if !e.hasEvents {
		if e.stdout, err = proc.Tail(filepath.Join(e.req.RunDir, proc.StdoutFile), maxMessage); err != nil {
			return err
		}
	}
	e.stderr, err = proc.Tail(filepath.Join(e.req.RunDir, proc.StderrFile), maxErrorOutput)
	return err
}
