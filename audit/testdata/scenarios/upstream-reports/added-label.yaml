story: A mesh tool adds a label to a webhook configuration, and the mesh flips failurePolicy under a rule. Argo CD shows neither.
application:
  spec:
    ignoreDifferences: [{group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration, jqPathExpressions: [".webhooks[0].failurePolicy"]}]
    syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}
steps:
- commit: |
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: mesh}
    webhooks:
    - {name: mesh.example.com, failurePolicy: Ignore, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: mesh, namespace: mesh}}}
- sync: {}
- {inCluster: ValidatingWebhookConfiguration/mesh, manager: istioctl, patch: {metadata: {labels: {istio.io/tag: default}}}}
- {inCluster: ValidatingWebhookConfiguration/mesh, manager: pilot-discovery, patch: {webhooks: [{name: mesh.example.com, failurePolicy: Fail}]}}
expect: {argocdSays: Synced, findings: [unmanaged-field ValidatingWebhookConfiguration/mesh /metadata/labels/istio.io~1tag]}
