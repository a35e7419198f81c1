story: A StatefulSet's claim is from before Git doubled its template.
steps:
- commit: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
      template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: 'db:1'}]}},
      volumeClaimTemplates: [{metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}}
- sync: {}
- apply: '{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk-db-0}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}'
  manager: kube-controller-manager
expect: {argocdSays: Synced, findings: [uncompared-resource StatefulSet/db]}
