package gitsource

import (
	"path"
	"slices"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// A renderer that looks at a folder mostly goes on to read its manifests, and each question to another process costs
// more than a small file does.
const mostOffered, mostOfferedBytes = 64, 256 << 10

var offeredExtensions = []string{".yaml", ".yml", ".tpl"}

// Offer reads ahead in the folder that a question is about, if it is about one. It records nothing.
func (h *host) Offer(asked job.Query) map[job.Query]job.Answer {
	asked.Op = job.OpList
	if _, done := h.offered[asked]; done {
		return nil
	}
	listed, listing, _ := h.look(asked)
	if listing.Kind != job.Dir {
		return nil
	}
	expected := min(len(listing.Entries), mostOffered) + 1
	if h.offered == nil {
		h.offered = make(map[job.Query]step, expected)
	}
	offers, size := make(map[job.Query]job.Answer, expected), 0
	offers[asked], h.offered[asked] = listing, listed
	for _, entry := range listing.Entries {
		if len(offers) > mostOffered || size > mostOfferedBytes {
			break
		}
		if entry.Kind != job.File || !slices.Contains(offeredExtensions, path.Ext(entry.Name)) {
			continue
		}
		query := job.Query{Op: job.OpRead, Root: asked.Root, Path: path.Join(asked.Path, entry.Name)}
		taken, file, content := h.look(query)
		if content == nil {
			continue
		}
		var err error
		if file.Data, err = content(); err == nil && len(file.Data) <= mostOfferedBytes {
			offers[query], h.offered[query] = file, taken
		}
		size += len(file.Data)
	}
	return offers
}

// Took records a question that an offer has answered.
func (h *host) Took(query job.Query) {
	if h.asked[query] {
		return
	}
	taken, offered := h.offered[query]
	if !offered {
		taken, _, _ = h.look(query)
	}
	h.record(taken)
}
