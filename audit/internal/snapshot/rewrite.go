package snapshot

import "github.com/driftaudit/driftaudit/internal/kube"

// Rewrite replaces each object by what rewrite gives for it, which must have the same key and version.
func (c *Cluster) Rewrite(rewrite func(*kube.Object) *kube.Object) {
	rewritten := func(objects []*kube.Object) (all []*kube.Object) {
		for _, object := range objects {
			all = append(all, rewrite(object))
		}
		return all
	}
	for _, l := range c.sortedListings() {
		next := *l
		next.objects, next.variants = rewritten(l.objects), rewritten(l.variants)
		c.store(&next)
	}
}
