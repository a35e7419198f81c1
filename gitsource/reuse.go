package gitsource

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/driftaudit/driftaudit/gitsource/internal/cache"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// A Job keeps up to maxTrails lists of questions, each with up to maxVariants sets of answers: today's, and its history's.
const (
	maxTrails   = 8
	maxVariants = 32
)

// trail is the questions that a render asked, in order. A renderer sees nothing but its Job and the answers, so the
// same Job with the same answers has the same output: their hash is the output's key.
type trail struct {
	Queries []job.Query
	// Variants holds, for each set of answers, one byte of that hash after each answer: enough to stop soon after one
	// differs, before fetching what is no longer needed, and too little to derive the key.
	Variants [][]byte
}

// renderSource renders a Job, or finds its output in the cache.
func (c *Client) renderSource(ctx context.Context, work job.Job, h *host) (job.Result, []step, error) {
	usual := work
	usual.ShiftClock = false
	encoded, err := json.Marshal(usual)
	if err != nil {
		return job.Result{}, nil, err
	}
	jobKey := buildKey().With(string(encoded))
	var trails []trail
	if data, ok := c.cache.Get(jobKey); ok && json.Unmarshal(data, &trails) == nil {
		for _, earlier := range trails {
			if result, steps, ok := c.follow(h, jobKey, earlier); ok && (!work.ShiftClock || !result.RanTemplates) {
				c.log.DebugContext(ctx, "render found in the cache", "application", work.InstanceName)
				return result, steps, nil
			}
		}
	}
	c.log.DebugContext(ctx, "rendering", "application", work.InstanceName)
	result, err := c.workers.Render(ctx, work, h)
	if err != nil || ctx.Err() != nil {
		return job.Result{}, nil, cmp.Or(ctx.Err(), err)
	}
	if !work.ShiftClock && !result.ReadClock && !h.unsteady {
		c.remember(jobKey, trails, h.steps, result)
	}
	return result, h.steps, nil
}

func advance(key cache.Key, taken step) (cache.Key, byte) {
	q := taken.query
	key = key.With(strconv.Itoa(int(q.Op)), q.Root.Ref, q.Root.URL, q.Root.Revision, q.Path, taken.fingerprint)
	return key, key.With("check")[0]
}

// follow asks a trail's questions again, and looks for the output that goes with today's answers.
func (c *Client) follow(h *host, key cache.Key, earlier trail) (result job.Result, steps []step, ok bool) {
	checks := make([]byte, len(earlier.Queries))
	for i, query := range earlier.Queries {
		taken, _, _ := h.look(query)
		key, checks[i] = advance(key, taken)
		if !slices.ContainsFunc(earlier.Variants, func(variant []byte) bool { return bytes.HasPrefix(variant, checks[:i+1]) }) {
			return result, nil, false
		}
		steps = append(steps, taken)
	}
	data, ok := c.cache.Get(key.With("output"))
	ok = ok && gob.NewDecoder(bytes.NewReader(data)).Decode(&result) == nil
	return result, steps, ok
}

func (c *Client) remember(jobKey cache.Key, trails []trail, steps []step, result job.Result) {
	key, queries, checks := jobKey, make([]job.Query, len(steps)), make([]byte, len(steps))
	for i, taken := range steps {
		queries[i] = taken.query
		key, checks[i] = advance(key, taken)
	}
	latest := trail{Queries: queries, Variants: [][]byte{checks}}
	if i := slices.IndexFunc(trails, func(t trail) bool { return slices.Equal(t.Queries, queries) }); i >= 0 {
		latest.Variants = append(latest.Variants, trails[i].Variants[:min(len(trails[i].Variants), maxVariants-1)]...)
		trails = slices.Delete(trails, i, i+1)
	}
	trails = slices.Insert(trails[:min(len(trails), maxTrails-1)], 0, latest)
	var output bytes.Buffer
	if listed, err := json.Marshal(trails); err == nil && gob.NewEncoder(&output).Encode(result) == nil {
		c.cache.Put(key.With("output"), output.Bytes())
		c.cache.Put(jobKey, listed)
	}
}

// buildKey stands for this program's code, and so for the renderers' versions.
var buildKey = sync.OnceValue(func() cache.Key {
	build, ok := debug.ReadBuildInfo()
	if ok && strings.HasPrefix(build.Main.Version, "v") && !strings.HasSuffix(build.Main.Version, "+dirty") {
		return cache.Key{}.With(build.String())
	}
	// A build with no version of its own is known by its file.
	name, _ := os.Executable()
	if file, err := os.Stat(name); err == nil {
		return cache.Key{}.With(fmt.Sprint(file.Size(), file.ModTime().UnixNano()))
	}
	return cache.Key{}.With(rand.Text())
})
