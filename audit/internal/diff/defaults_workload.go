package diff

import (
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

var (
	one           = is(`1`)
	rollingUpdate = map[string]defaultRule{"type": is(`"RollingUpdate"`)}
)

var workloadDefaults = defaultsByType{
	"meta.ObjectMeta.labels": {"*": when(isGeneratedLabel)},

	"apps.DeploymentSpec":                                  {"replicas": one, "revisionHistoryLimit": is(`10`), "progressDeadlineSeconds": is(`600`)},
	"apps.DeploymentStrategy":                              rollingUpdate,
	"apps.RollingUpdateDeployment":                         {"maxSurge": is(`"25%"`), "maxUnavailable": is(`"25%"`)},
	"apps.DaemonSetSpec":                                   {"revisionHistoryLimit": is(`10`)},
	"apps.DaemonSetUpdateStrategy":                         rollingUpdate,
	"apps.RollingUpdateDaemonSet":                          {"maxSurge": is(`0`), "maxUnavailable": one},
	"apps.ReplicaSetSpec":                                  {"replicas": one},
	"apps.StatefulSetSpec":                                 {"replicas": one, "revisionHistoryLimit": is(`10`), "podManagementPolicy": is(`"OrderedReady"`)},
	"apps.StatefulSetUpdateStrategy":                       rollingUpdate,
	"apps.RollingUpdateStatefulSetStrategy":                {"partition": is(`0`), "maxUnavailable": one},
	"apps.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": is(`"Retain"`), "whenScaled": is(`"Retain"`)},
	"core.PersistentVolumeClaim": {
		"apiVersion": is(`"v1"`), "kind": is(`"PersistentVolumeClaim"`), "status": always,
	},
	"core.PersistentVolumeClaimStatus": {"phase": is(`"Pending"`)},
	"core.ReplicationControllerSpec":   {"replicas": one, "selector": copies("template", "metadata", "labels")},

	"batch.JobSpec": {
		"parallelism":    one,
		"completions":    one,
		"completionMode": is(`"NonIndexed"`),
		"suspend":        is(`false`),
		"manualSelector": is(`false`),
		"selector":       when(func(at site) bool { return kube.Get(at.parent, "manualSelector") != true }),
		"backoffLimit": when(func(at site) bool {
			if kube.Get(at.parent, "backoffLimitPerIndex") != nil {
				return at.value == int64(1<<31-1)
			}
			return at.value == int64(6)
		}),
		"podReplacementPolicy": when(func(at site) bool {
			if kube.Get(at.parent, "podFailurePolicy") != nil {
				return at.value == "Failed"
			}
			return at.value == "TerminatingOrFailed"
		}),
	},
	"batch.PodFailurePolicyOnPodConditionsPattern": {"status": is(`"True"`)},
	"batch.CronJobSpec": {
		"concurrencyPolicy": is(`"Allow"`), "suspend": is(`false`),
		"successfulJobsHistoryLimit": is(`3`), "failedJobsHistoryLimit": one,
	},

	"autoscaling.HorizontalPodAutoscalerSpec": {
		"minReplicas":                    one,
		"targetCPUUtilizationPercentage": is(`80`),
		"metrics":                        is(`[{"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":80}}}]`),
	},
	"autoscaling.HPAScalingRules": {
		"selectPolicy":               is(`"Max"`),
		"stabilizationWindowSeconds": byDirection(is(`0`), is(`300`)),
		"policies": byDirection(
			is(`[{"type":"Pods","value":4,"periodSeconds":15},{"type":"Percent","value":100,"periodSeconds":15}]`),
			is(`[{"type":"Percent","value":100,"periodSeconds":15}]`)),
	},
}

func byDirection(up, down defaultRule) defaultRule {
	return func(at site) Nature {
		if at.path.Parent().Last().Name == "scaleUp" {
			return up(at)
		}
		return down(at)
	}
}

func isGeneratedLabel(at site) bool {
	root := at.root()
	ownLabel := at.path.Under("metadata")
	fromTemplate := ownLabel && Equal(at.value, kube.Get(root, "spec", "template", "metadata", "labels", at.name))
	switch kube.String(root, "kind") {
	case "Namespace":
		return at.name == "kubernetes.io/metadata.name"
	case "Job":
		name := strings.TrimPrefix(at.name, "batch.kubernetes.io/")
		return name == "controller-uid" || name == "job-name" || fromTemplate
	case "ReplicationController":
		return fromTemplate
	case "Pod":
		return strings.HasPrefix(at.name, "topology.kubernetes.io/")
	}
	return false
}
