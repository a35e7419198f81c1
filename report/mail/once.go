package mail

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/archive"
)

// turnToSend says whether a route's mail is due. If it is, no other job sends it until done is called.
func (j *job) turnToSend(ctx context.Context, route Route) (last *archive.Receipt, due bool, done func(), err error) {
	done = func() {}
	last, due, err = j.standing(ctx, route)
	leavesNoReceipt := j.Archive == nil || j.DryRunDir != ""
	if err != nil || !due || leavesNoReceipt {
		return last, due, done, err
	}
	unlock, err := j.Archive.LockMail(ctx, route.Name, last)
	if err != nil {
		// A mail too many is better than none.
		j.Log.Warn("cannot keep other jobs from sending the same mail", "route", route.Name, "error", err)
		return last, due, done, nil
	}
	// The job that had the lock may have sent it.
	last, due, err = j.standing(ctx, route)
	return last, due, unlock, err
}

// messageID is the same for a report that repeats one whose receipt was lost, so that mailboxes can drop the copy.
// A report that has anything else to tell gets another.
func (j *job) messageID(route Route, last *archive.Receipt, subject string, res *result.Result) string {
	if j.Archive == nil || j.topic() != archive.AuditReport {
		return rand.Text()
	}
	start, _ := j.periodStart()
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q %q %d\n", j.Archive.Location(), route.Name, route.To, subject, start.Unix())
	if last != nil {
		fmt.Fprintln(digest, last.Run, last.Digest)
	}
	for _, cluster := range res.Run.Clusters {
		fmt.Fprintln(digest, cluster.UID)
	}
	for _, findings := range [][]result.Finding{res.Findings, res.Unverified, res.Resolved} {
		for i := range findings {
			fmt.Fprintln(digest, findings[i].ID, findings[i].Severity, findings[i].Status, findings[i].WaivedBy)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:16])
}
