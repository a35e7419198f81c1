package diff

import (
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

var fileMode = is(`420`)

var podDefaults = defaultsByType{
	"core.PodSpec": {
		"dnsPolicy":                     is(`"ClusterFirst"`),
		"restartPolicy":                 is(`"Always"`),
		"schedulerName":                 is(`"default-scheduler"`),
		"terminationGracePeriodSeconds": is(`30`),
		"serviceAccount":                copies("serviceAccountName"),
		"serviceAccountName":            serviceAccountName,
		"enableServiceLinks":            is(`true`),
		"preemptionPolicy":              onKind("Pod", allocated),
		"priority":                      onKind("Pod", allocated),
		"priorityClassName":             onKind("Pod", allocated),
		"nodeName":                      onKind("Pod", allocated),
		"overhead":                      onKind("Pod", allocated),
		"imagePullSecrets":              onKind("Pod", allocated),
	},
	"core.Container": {
		"imagePullPolicy":          pullPolicy("image"),
		"terminationMessagePath":   is(`"/dev/termination-log"`),
		"terminationMessagePolicy": is(`"File"`),
	},
	"core.ContainerPort": {
		"protocol": is(`"TCP"`),
		// With hostNetwork, in Pods and before 1.28 in templates too.
		"hostPort": when(func(at site) bool {
			return Equal(at.value, kube.Get(at.parent, "containerPort")) && kube.Get(at.path[len(at.path)-6].Live, "hostNetwork") == true
		}),
	},
	"core.ResourceRequirements.requests": {
		"*": onKind("Pod", when(func(at site) bool { return Equal(at.value, kube.Get(at.path[len(at.path)-3].Live, "limits", at.name)) })),
	},
	"core.Toleration": {"[]": onKind("Pod", is(
		`{"effect":"NoExecute","key":"node.kubernetes.io/not-ready","operator":"Exists","tolerationSeconds":300}`,
		`{"effect":"NoExecute","key":"node.kubernetes.io/unreachable","operator":"Exists","tolerationSeconds":300}`))},
	"core.VolumeMount": {"[]": onKind("Pod", when(isTokenVolume))},
	"core.Volume": {
		"[]":       onKind("Pod", when(isTokenVolume)),
		"emptyDir": is(`{}`),
	},
	"core.Probe": {
		"timeoutSeconds": is(`1`), "periodSeconds": is(`10`), "successThreshold": is(`1`), "failureThreshold": is(`3`),
	},
	"core.HTTPGetAction":                 {"path": is(`"/"`), "scheme": is(`"HTTP"`)},
	"core.GRPCAction":                    {"service": is(`""`)},
	"core.ObjectFieldSelector":           {"apiVersion": is(`"v1"`)},
	"core.ResourceFieldSelector":         {"divisor": is(`"0"`)},
	"core.FileKeySelector":               {"optional": is(`false`)},
	"core.ConfigMapVolumeSource":         {"defaultMode": fileMode},
	"core.SecretVolumeSource":            {"defaultMode": fileMode},
	"core.DownwardAPIVolumeSource":       {"defaultMode": fileMode},
	"core.ProjectedVolumeSource":         {"defaultMode": fileMode},
	"core.ServiceAccountTokenProjection": {"expirationSeconds": is(`3600`)},
	"core.PodCertificateProjection":      {"maxExpirationSeconds": is(`86400`)},
	"core.HostPathVolumeSource":          {"type": is(`""`)},
	"core.ImageVolumeSource":             {"pullPolicy": pullPolicy("reference")},
	"core.ISCSIVolumeSource":             {"iscsiInterface": is(`"default"`)},
	"core.ISCSIPersistentVolumeSource":   {"iscsiInterface": is(`"default"`)},
	"core.RBDVolumeSource":               rbdDefaults,
	"core.RBDPersistentVolumeSource":     rbdDefaults,
	"core.ScaleIOVolumeSource":           scaleIODefaults,
	"core.ScaleIOPersistentVolumeSource": scaleIODefaults,
	"core.AzureDiskVolumeSource": {
		"cachingMode": is(`"ReadWrite"`), "fsType": is(`"ext4"`), "kind": is(`"Shared"`), "readOnly": is(`false`),
	},
}

var (
	rbdDefaults     = map[string]defaultRule{"pool": is(`"rbd"`), "user": is(`"admin"`), "keyring": is(`"/etc/ceph/keyring"`)}
	scaleIODefaults = map[string]defaultRule{"storageMode": is(`"ThinProvisioned"`), "fsType": is(`"xfs"`)}
)

// serviceAccountName follows its deprecated alias only where Git sets that alias.
func serviceAccountName(at site) Nature {
	if Equal(at.value, kube.Get(at.path.Parent().Last().Git, "serviceAccount")) {
		return Default
	}
	return onKind("Pod", is(`"default"`))(at)
}

func isTokenVolume(at site) bool {
	return strings.HasPrefix(kube.String(at.value, "name"), "kube-api-access-")
}

// pullPolicy depends on the image's tag when the container was first stored, and stays when the tag changes.
func pullPolicy(imageField string) defaultRule {
	return func(at site) Nature {
		name, _, digested := strings.Cut(kube.String(at.parent, imageField), "@")
		_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
		expected := "IfNotPresent"
		impliesLatest := !tagged && !digested
		if name != "" && (tag == "latest" || impliesLatest) {
			expected = "Always"
		}
		switch at.value {
		case expected:
			return Default
		case "Always", "IfNotPresent":
			return FormerDefault
		}
		return RealChange
	}
}
