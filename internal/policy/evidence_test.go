package policy

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutputDigestIgnoresWhatVariesBetweenRuns(t *testing.T) {
	// The first verb of each output is the failure itself, and the others are what varies.
	for name, tc := range map[string]struct {
		output        string
		first, second []any
	}{
		"go test": {
			"--- FAIL: TestParse (%[2]s)\n    parse_test.go:12: got %[1]d, want 4\n    open %[3]s: no such file\nFAIL\texample/date\t%[2]s\nok  \texample/cli\t%[4]s\n",
			[]any{"0.00s", "/tmp/TestParse123/001/a", "0.004s"}, []any{"1.25s", "/tmp/TestParse98765/001/a", "(cached)"},
		},
		"go panic": {
			"%[2]s starting\npanic: index out of range [%[1]d]\n\ngoroutine %[3]s [running]:\ndate.Parse({%[4]s, 0x2})\n\t./parse.go:9 +0x1d\n",
			[]any{"2027/01/02 03:04:05", "7", "0xc000012345"}, []any{"2027/01/03 13:14:15", "18", "0xc0000a6000"},
		},
		"pytest": {
			"tmp_path = PosixPath('%[2]s')\nself = <Parser object at %[3]s>\nE   assert %[1]d == 4\n===== 1 failed, 3 passed in %[4]s =====\n",
			[]any{"/tmp/pytest-of-me/pytest-9/test_a0", "0x7f3a2c1d9e50", "0.12s"}, []any{"/private/var/folders/x/T/pytest-10/test_a0", "0x7f99aa01b2c0", "65.12s (0:01:05)"},
		},
		"pytest pads its last line": {
			"E   assert %[1]d == 4\n%[2]s\n", []any{"====== 1 failed in 9.99s ======"}, []any{"===== 1 failed in 10.01s ======"},
		},
		"jest": {
			"FAIL src/date.test.js%[2]s\n  ✕ parses%[3]s\n    Received: %[1]d\nTests:       1 failed, 1 total\nTime:        %[4]s\n",
			[]any{"", " (3 ms)", "0.512 s"}, []any{" (5.21 s)", "", "5.9 s, estimated 6 s"},
		},
		"cargo": {
			"    Finished `test` profile in %[2]s\nthread 'parses' (%[3]s) panicked at src/lib.rs:9:5:\n  left: %[1]d\ntest result: FAILED. 1 failed; finished in %[4]s\n",
			[]any{"0.52s", "4012", "0.00s"}, []any{"1m 02s", "39877", "0.31s"},
		},
		"a server's log": {
			"%[2]s dial tcp %[3]s: status %[1]d after \x1b[1m%[4]s\x1b[0m\n",
			[]any{"2027-01-02T03:04:05.678Z", "127.0.0.1:40123", "12ms"}, []any{"2027-01-02T09:00:00+01:00", "[::1]:5000", "1.5s"},
		},
	} {
		digestOf := func(failure int, varying []any) string {
			return OutputDigest(fmt.Sprintf(tc.output, append([]any{failure}, varying...)...))
		}
		assert.Equal(t, digestOf(3, tc.first), digestOf(3, tc.second), name)
		assert.NotEqual(t, digestOf(3, tc.first), digestOf(5, tc.first), name)
	}
}

func TestLastNumber(t *testing.T) {
	for output, want := range map[string]float64{
		"42\n":                          42,
		"0":                             0,
		"epoch 3\r\nloss: -0.25\r\n":    -0.25,
		"coverage: 85.3% of statements": 85.3,
		"1,234,567 ops":                 1234567,
		"1,2,3":                         3,
		"error=1.5e-3":                  0.0015,
		"p = .05":                       0.05,
		"delta -.5":                     -0.5,
		"The score is 7.":               7,
		"run-3":                         3,
		"counting...42":                 42,
		"approx.42":                     42,
		"\x1b[32m97\x1b[0m":             97,
		"\x1b[?25l97\x1b[2K\x1b[?25h":   97,
	} {
		if got := LastNumber(output); assert.NotNil(t, got, "%q", output) {
			assert.Equal(t, want, *got, "%q", output)
		}
	}
	for _, output := range []string{"", "NaN", "no score.", "1e999", "\x1b[0m"} {
		assert.Nil(t, LastNumber(output), "%q", output)
	}
}

func FuzzLastNumber(f *testing.F) {
	f.Add("loss 1,000.5e3 \x1b[", -0.25)
	f.Fuzz(func(t *testing.T, noise string, score float64) {
		if got := LastNumber(noise); got != nil {
			require.False(t, math.IsNaN(*got) || math.IsInf(*got, 0), "JSON could not store it")
		}
		if !math.IsNaN(score) && !math.IsInf(score, 0) {
			require.Equal(t, &score, LastNumber(noise+"\n"+strconv.FormatFloat(score, 'g', -1, 64)+"\n"))
		}
	})
}
