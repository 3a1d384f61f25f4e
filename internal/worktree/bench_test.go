package worktree_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/worktree"
)

// BenchmarkIteration times Checkpoint and Tidy in turn with `git add -A && git
// commit`, so that a busy machine slows both alike.
func BenchmarkIteration(b *testing.B) {
	for _, size := range []int{10, 50_000} {
		b.Run(fmt.Sprint("files=", size), func(b *testing.B) {
			content := files{}
			for i := range size {
				content[fmt.Sprintf("dir%d/file%d", i/100, i)] = fmt.Sprint(i % 100)
			}
			dir := gittest.New(b, content)
			k := openWorkspace(b, dir).task("t")
			b.Run("plain", func(b *testing.B) { iterate(b, k, nil) })
			b.Run("protect", func(b *testing.B) { iterate(b, k, []string{"*_test.go"}) })
		})
	}
}

func iterate(b *testing.B, k *task, protect []string) {
	var bare, dogged time.Duration
	for b.Loop() {
		edit := files{"edited": time.Now().String()}
		gittest.Write(b, k.repo.Root, edit)
		began := time.Now()
		gittest.Git(b, k.repo.Root, "add", "-A")
		gittest.Git(b, k.repo.Root, "commit", "-qm", "Iteration")
		bare += time.Since(began)

		gittest.Write(b, k.Dir, files{"edited": time.Now().String()})
		began = time.Now()
		done, err := k.Checkpoint(b.Context(), worktree.Checkpoint{Previous: k.last, Message: "Iteration", Protect: protect})
		require.NoError(b, err)
		require.NoError(b, k.Tidy(b.Context()))
		dogged += time.Since(began)
		k.last = done.Snapshot
	}
	b.ReportMetric(float64(dogged)/float64(b.N), "ns/op")
	b.ReportMetric(float64(bare)/float64(b.N), "bare-ns/op")
	b.ReportMetric(float64(dogged)/float64(bare), "x-bare")
}

func BenchmarkPrepare(b *testing.B) {
	for _, earlier := range []int{0, 200} {
		b.Run(fmt.Sprint("earlier=", earlier), func(b *testing.B) {
			ws := newWorkspace(b)
			count := 0
			prepare := func() {
				count++
				_, err := ws.repo.Prepare(b.Context(), ws.plan(fmt.Sprint("t", count)))
				require.NoError(b, err)
			}
			for range earlier {
				prepare()
			}
			for b.Loop() {
				prepare()
			}
		})
	}
}
