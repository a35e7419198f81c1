story: Git raises replicas. The rule in argocd-cm pairs a manager with a pointer, so it hides the change although nothing autoscales.
steps:
- commit: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: generator}
    spec:
      replicas: 2
      selector: {matchLabels: {app: generator}}
      template: {metadata: {labels: {app: generator}}, spec: {containers: [{name: generator, image: "generator:1"}]}}
- sync: {}
- {inGit: StatefulSet/generator, patch: {spec: {replicas: 4}}}
expect: {argocdSays: Synced, findings: [ignored-git-change StatefulSet/generator /spec/replicas]}
