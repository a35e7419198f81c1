package mail_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report/mail"
)

func TestJobsAtTheSameMomentSendOneMail(t *testing.T) {
	// The server is slow enough for every job to find that the mail is due.
	f := newFixture(t, testsmtp.Options{Refuse: func(string, string) error { time.Sleep(50 * time.Millisecond); return nil }})
	var rivals []mail.Options
	for range 4 {
		rivals = append(rivals, f.archived(resultAt(day(1))))
	}
	var jobs sync.WaitGroup
	for _, options := range rivals {
		jobs.Go(func() {
			if err := f.send(options); err != nil {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	f.wantArrived(clean)
}

func TestTheLockOfAKilledJobEnds(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	options := f.archived(resultAt(day(1)))
	lock := filepath.Join(f.archive.Location(), "tmp", "mail-all-000000-1")
	f.check(os.WriteFile(lock, []byte(time.Now().Add(-4*time.Minute).Format(time.RFC3339)), 0o600))
	f.wantMail(options, clean)
	if _, err := os.Stat(lock); err == nil {
		t.Error("the lock was left")
	}
}

func TestOnlyARepeatHasTheSameMessageID(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	sendAndLoseTheReceipt := func(when time.Time, id string) string {
		message := f.wantMail(f.archived(resultAt(when, id)), "1 high, 2/2 audited")[0]
		f.check(os.RemoveAll(filepath.Join(f.archive.Location(), "mail")))
		return message.Header.Get("Message-ID")
	}
	first := sendAndLoseTheReceipt(day(1), "shop-a")
	if retried := sendAndLoseTheReceipt(day(1).Add(time.Minute), "shop-a"); retried != first {
		t.Errorf("the repeat has the ID %s, and the first %s", retried, first)
	}
	if sendAndLoseTheReceipt(day(2), "shop-b") == first || sendAndLoseTheReceipt(day(8), "shop-a") == first {
		t.Error("a mail with other findings, or of another week, would be dropped as a repeat")
	}
}
