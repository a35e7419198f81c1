package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	xterm "golang.org/x/term"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
)

const (
	clearLine = "\r\x1b[K"
	// A run that ends sooner than this shows no progress.
	progressDelay = 500 * time.Millisecond
	redrawEvery   = 100 * time.Millisecond
	logEvery      = 30 * time.Second
)

// terminal holds the standard streams. Results go to stdout; the log and progress share stderr.
type terminal struct {
	stdin  io.Reader
	stdout io.Writer
	log    *slog.Logger
	// structured says that a log collector is reading, so that a job prints JSON lines and nothing else.
	structured bool

	mu          sync.Mutex
	stderr      io.Writer
	interactive bool
	drawn       bool
}

func newTerminal(stdin io.Reader, stdout, stderr io.Writer) *terminal {
	t := &terminal{stdin: stdin, stdout: stdout, stderr: stderr, interactive: widthOf(stderr) > 0}
	t.log = newLogger(t, logConfig{})
	return t
}

// widthOf is zero for anything but a terminal that takes escape sequences.
func widthOf(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, err := xterm.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return cmp.Or(width, 80)
}

// Summarize tells the outcome, and where the reports are.
func (t *terminal) Summarize(res *result.Result, files []string) error {
	if t.structured {
		t.log.Info("audit finished", "verdict", report.Verdict(res), "open", res.Totals.Open.AtLeast(result.Low),
			"gaps", res.Totals.Gaps, "reports", strings.Join(files, " "))
		return nil
	}
	width := widthOf(t.stdout)
	err := report.WriteSummary(t.stdout, res, report.SummaryOptions{Width: width, Color: width > 0 && os.Getenv("NO_COLOR") == ""})
	if err == nil && len(files) > 0 {
		_, err = fmt.Fprintf(t.stdout, "\nReports:\n  %s\n", strings.Join(files, "\n  "))
	}
	return err
}

// Write puts a line of the log where the progress line was.
func (t *terminal) Write(line []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.erase()
	return t.stderr.Write(line)
}

func (t *terminal) erase() {
	if t.drawn {
		fmt.Fprint(t.stderr, clearLine)
		t.drawn = false
	}
}

// EndProgress takes the progress line away.
func (t *terminal) EndProgress() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.erase()
}

// StartProgress gives a function that redraws one line on a terminal, and elsewhere logs now and then.
func (t *terminal) StartProgress() func(stage string, done, total int) {
	wait, every, show := logEvery, logEvery, t.logProgress
	if t.interactive && !t.structured {
		wait, every, show = progressDelay, redrawEvery, t.drawProgress
	}
	next := time.Now().Add(wait)
	return func(stage string, done, total int) {
		if now := time.Now(); !now.Before(next) {
			next = now.Add(every)
			show(stage, done, total)
		}
	}
}

func (t *terminal) logProgress(stage string, done, total int) {
	t.log.Info("progress", "stage", stage, "done", done, "total", total)
}

func (t *terminal) drawProgress(stage string, done, total int) {
	const width = 24
	line := stage
	if total > 0 {
		filled := width * min(done, total) / total
		line = fmt.Sprintf("[%s%s] %d/%d %s", strings.Repeat("=", filled), strings.Repeat(" ", width-filled), done, total, stage)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprint(t.stderr, clearLine, printable(line))
	t.drawn = true
}
