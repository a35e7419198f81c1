story: Flagger keeps the Deployment that a Canary names at zero, and runs its own copy.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
    ---
    {apiVersion: flagger.app/v1, kind: Canary, metadata: {name: release}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
- sync: {}
- {inCluster: Deployment/web, manager: flagger, patch: {spec: {replicas: 0}}}
- {inCluster: Canary/release, manager: flagger, subresource: status, patch: {status: {ready: true}}}
expect: {argocdSays: Synced}
