package secrecy

import (
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// MaskPast masks an earlier state of a live object as that object was masked, if it was.
func (k *Keeper) MaskPast(in *snapshot.Cluster, key kube.Key, content kube.Content) {
	if k.Covers(in, key) {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.masker.Values(content, k.publicFor(in, key.GroupKind()))
	}
}
