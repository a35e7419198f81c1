story: A rule hides an autoscaler's count, and syncs apply only what is out of sync.
application: {spec: {ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}], syncPolicy: {syncOptions: [ApplyOutOfSyncOnly=true]}}}
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- {inCluster: Deployment/web, manager: kube-controller-manager, subresource: scale, patch: {spec: {replicas: 5}}}
expect: {argocdSays: Synced}
