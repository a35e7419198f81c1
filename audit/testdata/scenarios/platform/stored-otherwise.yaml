story: Git names two service accounts, one in the deprecated field. The server stores the other in both.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {serviceAccountName: new, serviceAccount: old, containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
expect: {argocdSays: OutOfSync, findings: [equivalent-value Deployment/web /spec/template/spec/serviceAccount]}
since:
- {releases: [3.6.0], expect: {argocdSays: Synced, findings: [equivalent-value Deployment/web /spec/template/spec/serviceAccount]}}
