story: A policy hardens and sizes a Deployment's pods.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
expect: {argocdSays: Synced}
