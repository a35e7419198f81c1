story: The server rounds a request below a thousandth of a core up to that. Argo CD does so too.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 100u}}}]}}}}
- sync: {}
expect: {argocdSays: Synced}
