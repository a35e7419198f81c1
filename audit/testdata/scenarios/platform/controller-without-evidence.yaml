story: A controller that nothing asks for annotates a Deployment.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- {inCluster: Deployment/web, manager: controller, patch: {metadata: {annotations: {costs.example.com/rate: high}}}}
expect: {argocdSays: Synced, findings: [unmanaged-field Deployment/web /metadata/annotations/costs.example.com~1rate]}
