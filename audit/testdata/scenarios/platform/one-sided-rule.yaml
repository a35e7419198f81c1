story: A rule ignores replicas only while an annotation is set, which Git never has.
application: {spec: {ignoreDifferences: [{group: apps, kind: Deployment, jqPathExpressions: ['select(.metadata.annotations.scaled == "true") | .spec.replicas']}]}}
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- {inCluster: Deployment/web, manager: night-scaler, patch: {metadata: {annotations: {scaled: 'true'}}, spec: {replicas: 1}}}
expect:
  argocdSays: OutOfSync
  findings:
  - rule-invalid Deployment/web /spec/replicas
  - unmanaged-field Deployment/web /metadata/annotations/scaled
