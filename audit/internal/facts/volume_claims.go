package facts

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

var claimKind = schema.GroupKind{Kind: "PersistentVolumeClaim"}

// SmallClaim is a StatefulSet's claim that asks for less than its template does.
type SmallClaim struct {
	Key        kube.Key
	Has, Wants string
}

// SmallClaims lists the claims that were made from an earlier template. While the live template differs from Git's
// that is the difference, and it lists none.
func (r *Resource) SmallClaims() []SmallClaim {
	if r.Key.Group != "apps" || r.Key.Kind != "StatefulSet" || r.View == nil {
		return nil
	}
	var small []SmallClaim
	inCluster := kube.List(r.Content, "spec", "volumeClaimTemplates")
	for i, template := range kube.List(r.Target.Content, "spec", "volumeClaimTemplates") {
		wants, known := storageOf(template)
		if i >= len(inCluster) || !known {
			continue
		}
		if live, _ := storageOf(inCluster[i]); live.Cmp(wants) != 0 {
			continue
		}
		for _, claim := range r.cluster.volumeClaims[r.Key.Namespace] {
			ordinal, ofTemplate := strings.CutPrefix(claim.Key().Name, kube.String(template, "metadata", "name")+"-"+r.Key.Name+"-")
			if _, err := strconv.ParseUint(ordinal, 10, 32); !ofTemplate || err != nil || r.cluster.Claimed(claim.Key()) {
				continue
			}
			if has, known := storageOf(claim.Content()); known && has.Cmp(wants) < 0 {
				small = append(small, SmallClaim{Key: claim.Key(), Has: has.String(), Wants: wants.String()})
			}
		}
	}
	return small
}

func storageOf(claim any) (resource.Quantity, bool) {
	size, err := resource.ParseQuantity(kube.String(claim, "spec", "resources", "requests", "storage"))
	return size, err == nil
}
