story: A policy makes a container run as root, and says so in an annotation.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
expect: {argocdSays: Synced, findings: [unmanaged-field Deployment/web /spec/template/spec/containers/0/securityContext/runAsUser]}
