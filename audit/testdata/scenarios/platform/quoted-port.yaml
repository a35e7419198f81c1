story: A commit puts quotes around a port.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- {inGit: Deployment/web, patch: [{op: add, path: /spec/template/spec/containers/0/ports, value: [{containerPort: '80'}]}]}
- sync: {}
expect: {argocdSays: OutOfSync, findings: [sync-failed Deployment/web /spec/template/spec/containers/0/ports/0]}
