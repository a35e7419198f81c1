story: With RespectIgnoreDifferences and no rule for it at all, a sync copies a disruption budget's live selector over Git's.
application: {spec: {syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}}}
steps:
- commit: "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: dns}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: old}}}}"
- sync: {}
- {inGit: PodDisruptionBudget/dns, patch: [{op: replace, path: /spec/selector/matchLabels/app, value: new}]}
- sync: {}
expect: {argocdSays: OutOfSync, findings: [sync-keeps-live-value PodDisruptionBudget/dns /spec/selector/matchLabels/app]}
since:
- {releases: [3.3.13, 3.4.5, 3.5.0], expect: {argocdSays: Synced}}
