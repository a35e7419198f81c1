package archive

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Topic is what a mail was about.
type Topic string

// Each topic is remembered apart, so that only the report of a complete audit uses up a period's mail.
const (
	AuditReport     Topic = "report"
	AuditIncomplete Topic = "incomplete"
	AuditFailure    Topic = "failure"
)

// Receipt records that a mail server accepted one route's mail.
type Receipt struct {
	Route string    `json:"route"`
	Topic Topic     `json:"topic"`
	Sent  time.Time `json:"sent"`
	// Run and Digest name the run that the mail told of. A failure that could not be archived has neither.
	Run       int    `json:"run,omitempty"`
	Digest    string `json:"digest,omitempty"`
	Subject   string `json:"subject"`
	MessageID string `json:"messageId"`
	// Accepted and Refused are the recipients, by the server's answer.
	Accepted []string `json:"accepted"`
	Refused  []string `json:"refused,omitempty"`
}

func (Receipt) documentKind() string { return "receipt" }

// keyPrefix is all of the receipt's key but a random end. In one second, receipts sort by their runs.
func (r Receipt) keyPrefix() string {
	return fmt.Sprintf("%s/%s/%s-%s-%06d-", receiptsDir, r.Route, r.Topic, stamp(r.Sent), r.Run)
}

// AddReceipt stores a receipt, beside the runs.
func (a *Archive) AddReceipt(ctx context.Context, receipt Receipt) error {
	if !plainName.MatchString(receipt.Route) || !plainName.MatchString(string(receipt.Topic)) {
		return fmt.Errorf("a receipt cannot be filed under route %q and topic %q", receipt.Route, receipt.Topic)
	}
	receipt.Sent = receipt.Sent.UTC()
	if err := a.addDocument(ctx, receipt.keyPrefix()+randomSuffix()+".json", receipt); err != nil {
		return fmt.Errorf("adding a receipt to the archive %s: %w", a.location, err)
	}
	return nil
}

// LastReceipt gives a route's newest intact receipt on a topic, or nil.
func (a *Archive) LastReceipt(ctx context.Context, route string, topic Topic) (*Receipt, error) {
	dir := receiptsDir + "/" + route
	keys, err := a.store.List(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("listing the receipts in %s: %w", a.location, err)
	}
	for _, key := range slices.Backward(keys) {
		if !strings.HasPrefix(key, dir+"/"+string(topic)+"-") {
			continue
		}
		var receipt Receipt
		_, err := a.readDocument(ctx, key, &receipt)
		if err == nil {
			return &receipt, nil
		}
		if err = fmt.Errorf("%s: %w", a.location.Join(key), err); !a.passOver(err) {
			return nil, err
		}
	}
	return nil, nil
}
