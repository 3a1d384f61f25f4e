package lanes

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"dogged/internal/agent"
	"dogged/internal/task"
	"dogged/internal/worktree"
)

// site serves, on loopback, the files that a pilot added or changed. It reads them from git, since
// the worktree may be gone, and a symlink there could lead anywhere.
type site struct {
	repo   *worktree.Repo
	commit string
	files  []string
}

// servePilot returns the URL of a verification's page, which is served until stop is called.
func servePilot(ctx context.Context, repo *worktree.Repo, v task.Verification) (address string, stop func(), err error) {
	changes, err := repo.Changes(ctx, v.PilotID)
	if err != nil {
		return "", nil, err
	}
	s := &site{repo: repo, commit: v.PilotCommit}
	for _, change := range changes {
		if change.Status != worktree.Deleted {
			s.files = append(s.files, change.Path)
		}
	}
	if len(s.files) == 0 {
		return "", nil, errors.New("the pilot made no file")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it returns when it is closed
	page := url.URL{Scheme: "http", Host: listener.Addr().String(), Path: path.Join("/", s.front(v.URL))}
	return page.String(), func() { _ = server.Close() }, nil
}

// front returns the page that the commander named, or else the likeliest.
func (s *site) front(named string) string {
	if named != "" {
		return named
	}
	for _, ending := range []string{"index.html", ".html", ".md"} {
		if i := slices.IndexFunc(s.files, func(file string) bool { return strings.HasSuffix(file, ending) }); i >= 0 {
			return s.files[i]
		}
	}
	return s.files[0]
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	file := strings.TrimPrefix(r.URL.Path, "/")
	if !slices.Contains(s.files, file) {
		file = path.Join(file, "index.html")
	}
	switch {
	case !strings.HasPrefix(r.Host, "127.0.0.1:") || !slices.Contains(s.files, file):
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		http.Error(w, "a pilot is served as static files", http.StatusMethodNotAllowed)
	default:
		s.serveFile(w, r, file)
	}
}

func (s *site) serveFile(w http.ResponseWriter, r *http.Request, file string) {
	git := exec.CommandContext(r.Context(), "git", "cat-file", "blob", s.commit+":"+file)
	git.Dir, git.Env = s.repo.Root, agent.Environ()
	content, err := git.Output()
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// A browser would download source files and documents of their own types, and not show them.
	if r.Header.Get("Upgrade-Insecure-Requests") != "" && !strings.HasSuffix(file, ".html") {
		w.Header().Set("Content-Type", http.DetectContentType(content))
	}
	http.ServeContent(w, r, file, time.Time{}, bytes.NewReader(content))
}
