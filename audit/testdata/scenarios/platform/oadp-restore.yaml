story: OpenShift's backup tool notes on an object which versions it was saved from and restored to.
steps:
- commit: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: notes}, data: {a: b}}
- sync: {}
- inCluster: ConfigMap/notes
  manager: velero-server
  patch: {metadata: {annotations: {openshift.io/backup-server-version: '1.33', openshift.io/restore-server-version: '1.34'}}}
expect: {argocdSays: Synced}
