story: Wave puts a hash of a Deployment's configuration in its pod template.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {wave.pusher.com/update-on-config-change: 'true'}}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- {inCluster: Deployment/web, manager: manager, patch: {spec: {template: {metadata: {annotations: {wave.pusher.com/config-hash: 5f1c}}}}}}
expect: {argocdSays: Synced}
