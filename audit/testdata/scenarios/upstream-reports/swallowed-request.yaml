story: A controller raises the CPU request, which the rule is for. Git then raises the memory request, and the same rule swallows it.
application:
  spec:
    ignoreDifferences: [{group: apps, kind: Deployment, jqPathExpressions: [".spec.template.spec.containers[].resources"]}]
    syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}
steps:
- commit: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", resources: {requests: {cpu: 100m, memory: 128Mi}}}]}}
- sync: {}
- {inCluster: Deployment/web, manager: rightsizer, patch: [{op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 250m}]}
- {inGit: Deployment/web, patch: [{op: replace, path: /spec/template/spec/containers/0/resources/requests/memory, value: 512Mi}]}
expect: {argocdSays: Synced, findings: [ignored-git-change Deployment/web /spec/template/spec/containers/0/resources/requests/memory]}
