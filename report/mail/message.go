package mail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/report/mail/internal/body"
)

// previewSender stands in for mail.from in a dry run.
const previewSender = "driftaudit@localhost"

// message is one mail, ready to send.
type message struct {
	subject, id string
	// from and to are in angle brackets, as the envelope has them.
	from string
	to   []string
	data []byte
}

func (m *message) write(w io.Writer) error {
	_, err := w.Write(m.data)
	return err
}

type attachment struct {
	format report.Format
	data   []byte
}

func (j *job) compose(ctx context.Context, route Route, last *archive.Receipt) (*message, error) {
	content := body.Content{Teams: route.Teams, Now: j.Now, Evidence: j.evidence()}
	verdict := "audit failed"
	var attachments []attachment
	if j.Failure != nil {
		content.Failure = j.failureFor(route)
	} else {
		all, err := j.changesSince(ctx, last)
		if err != nil {
			return nil, err
		}
		content.Changes = forTeams(*all, route.Teams)
		if attachments, err = attach(content.Result, j.config.attachmentLimit(), &content.Evidence); err != nil {
			return nil, err
		}
		verdict = report.Verdict(content.Result)
	}
	text, html, err := body.Render(content)
	if err != nil {
		return nil, err
	}
	if route.Name != everyone {
		verdict += " (" + route.Name + ")"
	}
	subject := present.Line(present.Join(" ", j.config.SubjectPrefix, verdict))
	return j.encode(route, j.messageID(route, last, subject, content.Result), subject, text, html, attachments)
}

// failureFor keeps the cause from a team, since it may name what belongs to another.
func (j *job) failureFor(route Route) string {
	if route.Name != everyone {
		return "The cause is in the job's log. Ask those who run driftaudit."
	}
	return cmp.Or(mask.Text(j.Failure.Error()), "No reason was given.")
}

func (j *job) evidence() body.Evidence {
	if j.Run == nil {
		return body.Evidence{Location: j.ReportDir}
	}
	evidence := body.Evidence{Run: j.Run.Manifest.Number, Digest: j.Run.Digest, Location: j.Run.Location()}
	if base := present.WebURL(j.config.ArchiveURL); base != "" && j.Run.Manifest.Files[archive.ReportHTML] != "" {
		evidence.ReportURL = strings.TrimSuffix(base, "/") + "/" + j.Run.Manifest.Folder + "/" + archive.ReportHTML
	}
	return evidence
}

// attach encodes the reports that fit, the most readable first, and notes in evidence which did.
func attach(res *result.Result, limit int, evidence *body.Evidence) ([]attachment, error) {
	if limit == 0 {
		return nil, nil
	}
	var attachments []attachment
	for _, format := range []report.Format{report.HTML, report.XLSX, report.JSON} {
		file := &boundedBuffer{limit: limit}
		switch err := report.Encode(file, res, format); {
		case file.overflowed:
			evidence.TooLarge = append(evidence.TooLarge, format.FileName())
		case err != nil:
			return nil, err
		default:
			evidence.Attached = append(evidence.Attached, format.FileName())
			attachments = append(attachments, attachment{format, file.data})
			limit -= len(file.data)
		}
	}
	return attachments, nil
}

// boundedBuffer stops a report as soon as it is too large.
type boundedBuffer struct {
	data       []byte
	limit      int
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.overflowed = b.overflowed || len(b.data)+len(p) > b.limit; b.overflowed {
		return 0, errors.New("too large to attach")
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func (j *job) encode(route Route, id, subject, text, html string, attachments []attachment) (*message, error) {
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(msg.From(cmp.Or(j.config.From, previewSender)), msg.To(route.To...)); err != nil {
		return nil, err
	}
	from, err := msg.GetSender(false)
	if err != nil {
		return nil, err
	}
	// Only a dry run can be without recipients.
	to, _ := msg.GetRecipients()
	// The library's own ID would end in the pod's name, which spam filters dislike.
	msg.SetMessageIDWithValue(id + strings.TrimSuffix(from[strings.LastIndex(from, "@"):], ">"))
	msg.SetDateWithValue(j.Now)
	msg.Subject(subject)
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetGenHeader("X-Driftaudit-Route", route.Name)
	msg.SetBodyString(gomail.TypeTextPlain, text)
	msg.AddAlternativeString(gomail.TypeTextHTML, html)
	for _, file := range attachments {
		msg.AttachReadSeeker(file.format.FileName(), bytes.NewReader(file.data),
			gomail.WithFileContentType(gomail.ContentType(file.format.ContentType())))
	}
	var data bytes.Buffer
	if _, err := msg.WriteTo(&data); err != nil {
		return nil, fmt.Errorf("encoding the mail: %w", err)
	}
	slices.Sort(to)
	return &message{subject: subject, id: msg.GetMessageID(), from: from, to: slices.Compact(to), data: data.Bytes()}, nil
}
