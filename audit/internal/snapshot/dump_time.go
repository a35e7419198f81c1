package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// closeInTime is how far apart two times may be and still speak of the same moment. It is well below the age at which
// a status is called stale.
const closeInTime = 10 * time.Minute

// clock tells when a dump was made, which kubectl does not record. That is its newest time, but anyone who can write an
// object can put any time in it, and a time far ahead would expire every waiver.
type clock struct {
	stamps     []stamp
	reconciled []time.Time
	// unreadable counts the times that do not parse, and fault describes the first.
	unreadable int
	fault      error
}

// stamp is a time in an object.
type stamp struct {
	time   time.Time
	object *kube.Object
}

// witness is who vouches for a stamp: a namespace, or else the object alone.
func (s stamp) witness() kube.Key {
	if key := s.object.Key(); key.Namespace == "" || isApplication(s.object) {
		return key
	}
	return kube.Key{Namespace: s.object.Key().Namespace}
}

func (c *clock) note(object *kube.Object, content kube.Content) {
	c.add(object, kube.String(content, "metadata", "creationTimestamp"))
	for _, writer := range kube.List(content, "metadata", "managedFields") {
		c.add(object, kube.String(writer, "time"))
	}
	if isApplication(object) && c.add(object, kube.String(content, "status", "reconciledAt")) {
		c.reconciled = append(c.reconciled, c.stamps[len(c.stamps)-1].time)
	}
}

func (c *clock) add(object *kube.Object, text string) bool {
	instant, err := time.Parse(time.RFC3339, text)
	if err == nil {
		c.stamps = append(c.stamps, stamp{instant.UTC(), object})
	} else if text != "" {
		c.unreadable++
		c.fault = cmp.Or(c.fault, fmt.Errorf("%s has the time %.40q, which is not of the form 2030-12-31T23:59:59Z", object.Key(), text))
	}
	return err == nil
}

// set gives the plane the newest time that can be believed, and warns of any newer.
func (c *clock) set(plane *ControlPlane, now time.Time) error {
	switch {
	case c.unreadable > len(c.stamps): // The dump was rewritten, and every age in the audit would be wrong.
		return c.fault
	case len(c.stamps) == 0:
		return nil
	case c.fault != nil:
		plane.warn("%s. It was passed over.", c.fault)
	}
	slices.SortStableFunc(c.stamps, func(a, b stamp) int { return b.time.Compare(a.time) })
	// Argo CD compares each Application every few minutes, so the middle one's time is close to the dump's.
	usual := c.stamps[len(c.stamps)/2].time
	if len(c.reconciled) > 0 {
		slices.SortFunc(c.reconciled, time.Time.Compare)
		usual = c.reconciled[(len(c.reconciled)-1)/2]
	}
	for i, s := range c.stamps {
		isAhead := s.time.Sub(usual) > closeInTime
		isInFuture := s.time.Sub(now) > closeInTime && !usual.After(now)
		isOutvoted := len(c.reconciled) > 1 && !c.confirmed(i)
		if isAhead && (isInFuture || isOutvoted) {
			continue
		}
		if plane.Time = s.time; i > 0 {
			plane.warn("%s has the time %s, far ahead of the rest of the dump. The dump is taken to be of %s.",
				c.stamps[0].object.Key(), c.stamps[0].time.Format(time.RFC3339), s.time.Format(time.RFC3339))
		}
		break
	}
	return nil
}

// confirmed reports whether another witness has a time shortly before a stamp's.
func (c *clock) confirmed(index int) bool {
	s := c.stamps[index]
	for _, earlier := range c.stamps[index+1:] {
		if s.time.Sub(earlier.time) > closeInTime {
			break
		}
		if earlier.witness() != s.witness() {
			return true
		}
	}
	return false
}
