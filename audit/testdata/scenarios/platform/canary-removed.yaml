story: Flagger scaled a Deployment to zero, and Git then dropped its Canary.
application: {spec: {syncPolicy: {syncOptions: [PrunePropagationPolicy=background]}}}
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
    ---
    {apiVersion: flagger.app/v1, kind: Canary, metadata: {name: release}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
- sync: {}
- {inCluster: Deployment/web, manager: flagger, patch: {spec: {replicas: 0}}}
- {inGit: Canary/release, delete: true}
- sync: {prune: true}
expect: {argocdSays: Synced, findings: [unmanaged-field Deployment/web /spec/replicas]}
