package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Errors of a Remote.
var (
	// ErrRemote matches trouble in reaching the remote, which may well pass.
	ErrRemote = errors.New("the git remote failed")
	// ErrNotShared says that the remote lacks a commit that was asked of it.
	ErrNotShared = errors.New("the git remote lacks a commit")
)

// Position is where a task's branch stands: what it started from, and its tip.
type Position struct {
	Start string `json:"start"`
	Tip   string `json:"tip"`
}

// Position returns where a task's branch stands.
func (r *Repo) Position(ctx context.Context, taskID string) (Position, error) {
	start, tip, err := r.taskRange(ctx, taskID)
	return Position{Start: start, Tip: tip}, err
}

// Holds reports whether the task's branch is at a position, or has built on it.
func (r *Repo) Holds(ctx context.Context, taskID string, at Position) bool {
	here, err := r.Position(ctx, taskID)
	if err != nil || here.Tip == at.Tip {
		return err == nil
	}
	builds, _ := r.isAncestor(ctx, at.Tip, here.Tip) // not if the commit is unknown
	return builds
}

// MoveTo puts a task's branch, and its worktree in dir if it has one, at a position that was made
// on another machine.
func (r *Repo) MoveTo(ctx context.Context, taskID, dir string, to Position) error {
	w, err := r.worktree(taskID, dir)
	if err = errors.Join(err, checkTaskID(taskID)); err != nil {
		return err
	}
	return w.locked(ctx, func() error {
		if !w.state.Ready || !w.ownsDir() {
			return errors.Join(r.writeRef(ctx, startRef(taskID), to.Start), r.writeRef(ctx, branchRef(taskID), to.Tip))
		}
		start, err := r.readCommit(ctx, to.Start)
		if err != nil {
			return err
		}
		return w.moveTo(ctx, to.Tip, start.Snapshot)
	})
}

// CommitLeftovers commits what the worktree holds beyond its branch, so that it can travel.
func (w *Worktree) CommitLeftovers(ctx context.Context) error {
	return w.change(ctx, func() error {
		head, err := w.Head(ctx)
		if err != nil {
			return err
		}
		work, err := w.commitLeftovers(ctx, head)
		if err != nil || work == head {
			return err
		}
		return errors.Join(w.setBranch(ctx, work.Commit), w.publish())
	})
}

// Remote is the git remote through which work travels between machines.
type Remote struct {
	repo *Repo
	name string
	git  git
}

// Remote returns the remote with this name or URL. It is reached with the user's own credentials.
func (r *Repo) Remote(name string) Remote {
	g := git{program: r.git.program, dir: r.Root, env: userEnv()}
	return Remote{repo: r, name: name, git: g.with(configEnv(ownSettings...)...).with("GIT_TERMINAL_PROMPT=0")}
}

func (m Remote) talk(ctx context.Context, command []string, refs ...string) (string, error) {
	out, err := m.git.text(ctx, slices.Concat(command, []string{"--", m.name}, refs)...)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrRemote, err)
	}
	return out, err
}

var pushCommand = []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}

// tips returns the commit of each of the refs that the remote has.
func (m Remote) tips(ctx context.Context, refs ...string) (map[string]string, error) {
	out, err := m.talk(ctx, []string{"ls-remote"}, refs...)
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); slices.Contains(refs, ref) {
			tips[ref] = commit
		}
	}
	return tips, err
}

// Check returns an error if the remote cannot be reached.
func (m Remote) Check(ctx context.Context) error {
	_, err := m.tips(ctx, "HEAD")
	return err
}

// sharedRef keeps a commit on the remote that no task's branch there need hold.
func sharedRef(commit string) string { return "refs/dogged/shared/" + commit }

// Share puts commits on the remote, for Fetch on another machine.
func (m Remote) Share(ctx context.Context, commits []string) error {
	var refspecs []string
	for _, commit := range sortedSet(commits) {
		if !isObjectID(commit) {
			return fmt.Errorf("%q is not a commit", commit)
		}
		refspecs = append(refspecs, commit+":"+sharedRef(commit))
	}
	_, err := m.talk(ctx, pushCommand, refspecs...)
	return err
}

// Fetch makes sure that this repository has the commits, which are on the task's branch or were
// shared. It moves no ref.
func (m Remote) Fetch(ctx context.Context, taskID string, commits ...string) error {
	missing, err := m.repo.missing(ctx, commits)
	if err != nil || len(missing) == 0 {
		return err
	}
	refs := []string{branchRef(taskID), startRef(taskID)}
	for _, commit := range missing {
		refs = append(refs, sharedRef(commit))
	}
	tips, err := m.tips(ctx, refs...)
	if err != nil {
		return err
	}
	refs = slices.DeleteFunc(refs, func(ref string) bool { return tips[ref] == "" })
	if len(refs) > 0 {
		fetch := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", "--recurse-submodules=no"}
		if _, err := m.talk(ctx, fetch, refs...); err != nil {
			return err
		}
	}
	if missing, err = m.repo.missing(ctx, missing); err == nil && len(missing) > 0 {
		err = fmt.Errorf("%w: %s", ErrNotShared, strings.Join(missing, ", "))
	}
	return err
}

func (r *Repo) missing(ctx context.Context, commits []string) ([]string, error) {
	out, err := r.git.input(strings.Join(commits, "\n")+"\n").text(ctx, "cat-file", "--batch-check")
	var missing []string
	for line := range strings.Lines(out) {
		if commit, isMissing := strings.CutSuffix(strings.TrimSpace(line), " missing"); isMissing {
			missing = append(missing, commit)
		}
	}
	return missing, err
}

// Push moves the task's branch on the remote to a position, and shares a parcel with it, all or
// nothing. It swaps only the tip that it saw before mayPush said yes. So a machine that is replaced
// after that yes cannot undo what its successor has pushed, however late it comes.
func (m Remote) Push(ctx context.Context, taskID string, to Position, parcel string, mayPush func(context.Context) error) error {
	branch := branchRef(taskID)
	seen, err := m.tips(ctx, branch, startRef(taskID))
	if err != nil {
		return err
	}
	if seen[branch] != "" && seen[startRef(taskID)] == "" {
		return fmt.Errorf("the branch %s on the git remote was not made by Dogged: rename it, or choose another task id", Branch(taskID))
	}
	if err := mayPush(ctx); err != nil {
		return err
	}
	_, err = m.talk(ctx, slices.Concat(pushCommand, []string{"--atomic", "--force-with-lease=" + branch + ":" + seen[branch]}),
		to.Tip+":"+branch, "+"+to.Start+":"+startRef(taskID), parcel+":"+sharedRef(parcel))
	return err
}

// Unshare takes a commit that has arrived off the remote.
func (m Remote) Unshare(ctx context.Context, commit string) error {
	_, err := m.talk(ctx, pushCommand, ":"+sharedRef(commit))
	return err
}

const parcelFile = "parcel"

// Wrap stores bytes as a commit on no branch, which is a thing that every git host will carry.
func (r *Repo) Wrap(ctx context.Context, content []byte) (string, error) {
	blob, err := r.git.input(string(content)).text(ctx, "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	tree, err := r.git.input("100644 blob "+blob+"\t"+parcelFile+"\n").text(ctx, "mktree")
	if err != nil {
		return "", err
	}
	parcel, err := r.commitTree(tree, "Evidence on its way home")
	return parcel.Commit, err
}

// Unwrap writes what Wrap stored.
func (r *Repo) Unwrap(ctx context.Context, parcel string, w io.Writer) error {
	if !isObjectID(parcel) {
		return fmt.Errorf("%q is not a commit", parcel)
	}
	return r.git.stream(ctx, w, "cat-file", "blob", parcel+":"+parcelFile)
}
