story: A person switches off a child Application's auto-sync, under a rule that is there to allow it.
application: {spec: {ignoreDifferences: [{group: argoproj.io, kind: Application, jsonPointers: [/spec/syncPolicy/automated]}]}}
steps:
- commit: |
    {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: child}, spec: {project: default, destination: {name: in-cluster},
      source: {repoURL: 'https://git.example.com/child.git', path: .}, syncPolicy: {automated: {}}}}
- sync: {}
- {inCluster: Application/child, manager: argocd-server, patch: [{op: remove, path: /spec/syncPolicy/automated}]}
expect: {argocdSays: Synced, findings: [ignored-cluster-change Application/child /spec/syncPolicy/automated]}
