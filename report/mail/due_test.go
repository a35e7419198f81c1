package mail_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

const clean = "no findings, 2/2 audited"

func TestTheWeeklyMailCoversTheWeek(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	f.wantMail(f.archived(resultAt(day(1), "shop-old", "shop-fixed")), "2 high, 2/2 audited")
	f.wantMail(f.archived(resultAt(day(2), "shop-old", "shop-fleeting")))
	f.wantMail(f.archived(resultAt(day(3), "shop-old", "shop-new")))
	f.wantMail(f.failed(day(4)), "audit failed")
	f.wantMail(f.archived(resultAt(day(7), "shop-old", "shop-new", "shop-sunday")))
	message := f.wantMail(f.archived(resultAt(day(8), "shop-old", "shop-new")), "1 new high, 1 resolved, 2/2 audited")[0]

	wantInOrder(t, message, "since the last mail (2026-06-01), over 4 audits", "1 run failed since the last mail",
		"Cause of shop-new", "seen for 5 days", "Cause of shop-old", "seen for 7 days",
		"Resolved", "Cause of shop-fixed", "Appeared and went", "Cause of shop-fleeting", "Cause of shop-sunday",
		"by week", "Jun 1", "Jun 8", "Archived as run 6", f.run.Digest)
	attached, err := report.ReadJSON(bytes.NewReader(message.Attachments["report.json"]))
	f.check(err)
	if report.Verdict(attached) != message.Subject {
		t.Errorf("the attachment says %q", report.Verdict(attached))
	}

	receipt, err := f.archive.LastReceipt(t.Context(), "all", archive.AuditReport)
	f.check(err)
	if receipt.Digest != f.run.Digest || receipt.MessageID != message.Header.Get("Message-ID") || !slices.Equal(receipt.Accepted, []string{lead}) {
		t.Errorf("the receipt is %+v", receipt)
	}
	verification, err := f.archive.Verify(t.Context(), archive.VerifyOptions{})
	if f.check(err); len(verification.Problems) > 0 || verification.Receipts != 3 {
		t.Errorf("the archive is %+v", verification)
	}
}

func TestTheFirstMailHasAllThatIsOpen(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	f.archived(resultAt(day(1), "shop-old", "shop-fixed"))
	options := f.archived(resultAt(day(3), "shop-old"))
	wantInOrder(t, f.wantMail(options, "1 high, 2/2 audited")[0], "with all that is open", "Cause of shop-old", "seen for 2 days")
	if options.Result.Findings[0].Status != result.Ongoing || len(options.Result.Resolved) != 1 {
		t.Error("Send changed the result")
	}
}

func TestARetrySendsOnlyWhatFailed(t *testing.T) {
	var refusing atomic.Bool
	f := newFixture(t, testsmtp.Options{Refuse: func(_, argument string) error {
		if argument == lead && refusing.Load() {
			return testsmtp.Reply(550, "try the other relay")
		}
		return nil
	}})
	f.config.Routes = []mail.Route{shopRoute}
	f.wantMail(f.archived(resultAt(day(1))), clean, "no findings, 1/1 audited (shop)")

	refusing.Store(true)
	deliveries, err := mail.Send(t.Context(), f.config, f.archived(resultAt(day(8), "shop-a")))
	wantError(t, err, "mail to route all")
	if deliveries[0].Status != mail.Failed || deliveries[1].Status != mail.Sent {
		t.Errorf("the deliveries are %+v", deliveries)
	}
	f.wantArrived("1 new high, 1/1 audited (shop)")

	refusing.Store(false)
	f.wantMail(f.archived(resultAt(day(8).Add(time.Minute), "shop-a")), "1 new high, 2/2 audited")
	f.wantMail(f.archived(resultAt(day(8).Add(2*time.Minute), "shop-a")))
}

func TestAFailureIsToldOnceAndDoesNotUseUpTheMail(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	f.config.Routes = []mail.Route{shopRoute}
	messages := f.wantMail(f.failed(day(1)), "audit failed", "audit failed (shop)")
	wantInOrder(t, messages[0], "The audit failed", errCluster.Error(), f.run.Digest)
	if strings.Contains(messages[1].Text+messages[1].HTML, "ledger") {
		t.Error("a team was told a cause that names another")
	}
	f.wantMail(f.failed(day(1).Add(time.Minute)))
	f.wantMail(f.failed(day(2)))
	f.wantMail(f.archived(resultAt(day(3))), clean, "no findings, 1/1 audited (shop)")
	// After a success it is a new failure, of which a team that has its mail need not hear.
	f.wantMail(f.failed(day(4)), "audit failed")
	f.wantMail(f.failed(day(5)))
	f.wantMail(f.failed(day(8)), "audit failed", "audit failed (shop)")
}

func TestAFailureOfTheArchiveIsMailed(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	unopened := errors.New("opening https://ci:hunter2@s3.example.com: refused")
	message := f.wantMail(mail.Options{Failure: unopened, Now: day(1)}, "audit failed")[0]
	if wantInOrder(t, message, "s3.example.com: refused"); strings.Contains(message.Text+message.HTML, "hunter2") {
		t.Error("the mail shows a password")
	}

	unarchived := mail.Options{Failure: errCluster, Archive: f.archive, Now: day(1)}
	f.wantMail(unarchived, "audit failed")
	f.wantMail(unarchived)

	f.check(os.RemoveAll(f.archive.Location()))
	f.check(os.WriteFile(f.archive.Location(), nil, 0o600))
	wantError(t, f.send(unarchived), "it was sent, but with no receipt")
	f.wantArrived("audit failed")
}

func TestAnIncompleteAuditDoesNotUseUpTheMail(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	stopped := func(when time.Time) mail.Options {
		res := resultAt(when)
		res.Run.Incomplete = "the pod was evicted"
		return f.archived(res)
	}
	f.wantMail(f.archived(resultAt(day(1), "shop-a")), "1 high, 2/2 audited")
	f.wantMail(stopped(day(2)))
	message := f.wantMail(stopped(day(8)), "incomplete: nothing new, 1 unverified, 2/2 audited")[0]
	wantInOrder(t, message, "The audit stopped early", "the pod was evicted", "1 earlier finding could not be checked")
	f.wantMail(stopped(day(8).Add(time.Minute)))
	f.wantMail(f.archived(resultAt(day(9))), "no findings, 1 resolved, 2/2 audited")
}

func TestPeriods(t *testing.T) {
	hours := func(n int) time.Time { return day(1).Add(time.Duration(n) * time.Hour) }
	for name, test := range map[string]struct {
		mail   string
		audits archive.Schedule
		// sent and unsent are runs, in hours after the first.
		sent, unsent []int
	}{
		"a missed Monday is made up":    {mail: onMondays, sent: []int{0, 9 * 24, 14 * 24}, unsent: []int{10 * 24}},
		"the zone is that of the audit": {mail: onMondays, audits: archive.Schedule{Cron: "0 6 * * *", TimeZone: "Europe/Berlin"}, sent: []int{0, 166}, unsent: []int{165, 168}},
		"each scheduled audit":          {audits: archive.Schedule{Cron: "0 6 * * *"}, sent: []int{0, 24}, unsent: []int{1, 25}},
		"with no schedule, each run":    {sent: []int{0, 1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, testsmtp.Options{})
			f.config.Schedule, f.audits, f.config.MaxAttachmentMB = test.mail, test.audits, new(0.0)
			for _, n := range slices.Sorted(slices.Values(slices.Concat(test.sent, test.unsent))) {
				options := f.archived(resultAt(hours(n)))
				if slices.Contains(test.sent, n) {
					f.wantMail(options, clean)
				}
				f.wantMail(options)
			}
		})
	}
}

func TestWhenTheMailedRunIsGoneTheOldestOneSinceStandsIn(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	f.wantMail(f.archived(resultAt(day(1))), clean)
	f.check(os.RemoveAll(f.run.Location()))
	f.archived(resultAt(day(2), "shop-a"))
	f.archived(resultAt(day(3), "shop-a", "shop-b"))
	message := f.wantMail(f.archived(resultAt(day(8), "shop-a", "shop-b")), "1 new high, 2/2 audited")[0]
	wantInOrder(t, message, "compared with that of 2026-06-02")
}

func TestWithNoArchiveEveryRunMails(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	options := mail.Options{Result: resultAt(day(1))}
	wantError(t, f.send(options), "mail.schedule needs an archive")
	f.config.Schedule = ""
	f.wantMail(options, clean)
	f.wantMail(options, clean)
}

func TestADryRunWritesFilesAndChangesNothing(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	f.config.Routes = []mail.Route{shopRoute}
	options := f.archived(resultAt(day(1), "ledger-a"))
	dry := options
	dry.DryRunDir = filepath.Join(t.TempDir(), "out")
	for _, config := range []mail.Config{f.config, {}} {
		deliveries, err := mail.Send(t.Context(), config, dry)
		f.check(err)
		for _, delivery := range deliveries {
			raw, err := os.ReadFile(filepath.Join(dry.DryRunDir, delivery.Route+".eml"))
			f.check(err)
			if message := testsmtp.Parse(t, raw); delivery.Status != mail.Written || message.Subject != delivery.Subject || len(message.Attachments) != 3 {
				t.Errorf("%+v has the subject %q and %d attachments", delivery, message.Subject, len(message.Attachments))
			}
		}
		if len(deliveries) != 1+len(config.Routes) {
			t.Errorf("the deliveries are %+v", deliveries)
		}
	}
	f.wantArrived()
	f.wantMail(options, "1 high, 2/2 audited", "no findings, 1/1 audited (shop)")
}
