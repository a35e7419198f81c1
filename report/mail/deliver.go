package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/textproto"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"
)

const (
	firstPause   = time.Second
	longestPause = 5 * time.Minute
	// transferTimeout is how long one mail may take once the session is open.
	transferTimeout = 5 * time.Minute
)

// server is the mail server, for the length of one job.
type server struct {
	config SMTP
	log    *slog.Logger
	// password is the access token where OAuth is used.
	password, clientSecret string
	// unusable is why no session could be opened. The other routes need not wait to learn the same.
	unusable error
}

// answer is what the server said to a mail that it took for at least one recipient.
type answer struct {
	accepted, refused []string
	refusal           error
}

func (s *server) deliver(ctx context.Context, msg *message) (answer, error) {
	if s.unusable != nil {
		return answer{}, s.unusable
	}
	attempts := cmp.Or(s.config.Attempts, defaultAttempts)
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, min(4*pause, longestPause) {
		var got answer
		opened := false
		err := s.session(ctx, func(client *smtp.Client) (err error) {
			opened = true
			got, err = transfer(client, msg, attempt == attempts)
			return err
		})
		if err == nil {
			got.refusal = s.explain(got.refusal)
			return got, nil
		}
		if attempt == attempts || !temporary(err) || ctx.Err() != nil {
			if err = s.explain(err); !opened {
				s.unusable = err
			}
			return answer{}, err
		}
		s.log.Warn("the mail will be tried again", "in", pause, "error", s.explain(err))
		select {
		case <-ctx.Done():
			return answer{}, errors.Join(s.explain(err), context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}

// transfer sends one mail. The library would send it to no one if one address were refused; here the others get it,
// at once if the refusal is final, and else on the last attempt.
func transfer(client *smtp.Client, msg *message, lastAttempt bool) (answer, error) {
	var got answer
	if err := client.UpdateDeadline(transferTimeout); err != nil {
		return got, err
	}
	if err := client.Mail(msg.from); err != nil {
		return got, fmt.Errorf("sending from %s: %w", msg.from, err)
	}
	for _, to := range msg.to {
		err, address := client.Rcpt(to), strings.Trim(to, "<>")
		var reply *textproto.Error
		switch {
		case err == nil:
			got.accepted = append(got.accepted, address)
		case !errors.As(err, &reply) || temporary(err) && !lastAttempt:
			return got, fmt.Errorf("sending to %s: %w", address, err)
		default:
			got.refused = append(got.refused, address)
			got.refusal = errors.Join(got.refusal, fmt.Errorf("%s was refused: %w", address, err))
		}
	}
	if len(got.accepted) == 0 {
		return got, got.refusal
	}
	data, err := client.Data()
	if err == nil {
		// Closing after a failed write would end the mail where it broke off.
		if err = msg.write(data); err == nil {
			err = data.Close()
		}
	}
	if reply := new(textproto.Error); errors.As(err, &reply) && reply.Code == 552 {
		return got, fmt.Errorf("the mail of %d bytes was refused (if for its size, lower mail.maxAttachmentMB): %w", len(msg.data), err)
	}
	return got, err
}

// temporary reports whether trying again may help: a 4xx reply, or trouble with the connection.
func temporary(err error) bool {
	var reply *textproto.Error
	if errors.As(err, &reply) {
		return reply.Code/100 == 4
	}
	var name *net.DNSError
	if errors.As(err, &name) {
		return !name.IsNotFound
	}
	var network *net.OpError
	if errors.As(err, &network) {
		// That is how crypto/tls tells of an alert, such as for a certificate or a version.
		return network.Op != "remote error"
	}
	return errors.Is(err, errTokenServiceBusy) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
