story: A person exempts a namespace from a webhook. AKS then adds its own expressions, and so manages the whole selector.
steps:
- commit: |
    {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: guard},
      webhooks: [{name: guard.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: guard, namespace: guard}}}]}
- sync: {}
- inCluster: ValidatingWebhookConfiguration/guard
  manager: kubectl-edit
  patch: {webhooks: [{name: guard.example.com, namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [payments]}]}}]}
- inCluster: ValidatingWebhookConfiguration/guard
  manager: admissionsenforcer
  patch: [{op: add, path: /webhooks/0/namespaceSelector/matchExpressions/-, value: {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}}]
expect:
  argocdSays: Synced
  findings:
  - unmanaged-field ValidatingWebhookConfiguration/guard /webhooks/0/namespaceSelector/matchExpressions/0
