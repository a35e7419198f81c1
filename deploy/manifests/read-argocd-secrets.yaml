# Generated from the chart by `make generate`. Change it in kustomization.yaml.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: driftaudit:driftaudit:argocd-secrets
  namespace: "argocd"
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: driftaudit:driftaudit:argocd-secrets
  namespace: "argocd"
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: driftaudit:driftaudit:argocd-secrets
subjects:
  - kind: ServiceAccount
    name: driftaudit
    namespace: "driftaudit"
