story: A rule by manager takes the only key of a custom resource's spec. Whether that leaves it Synced depends on the release.
application:
  spec:
    ignoreDifferences: [{group: example.com, kind: Pool, managedFieldsManagers: [pool-operator]}]
    syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}
steps:
- commit: "{apiVersion: example.com/v1, kind: Pool, metadata: {name: web}, spec: {size: 1}}"
- sync: {}
- {inCluster: Pool/web, manager: pool-operator, patch: {spec: {size: 4}}}
expect: &stuck {argocdSays: OutOfSync, findings: [rule-invalid Pool/web, controller-fight Pool/web /spec/size]}
since:
- {releases: [3.2.0], expect: {argocdSays: Synced}}
- {releases: [3.6.0], expect: *stuck}
