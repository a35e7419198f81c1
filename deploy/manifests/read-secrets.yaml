# Generated from the chart by `make generate`. Change it in kustomization.yaml.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: driftaudit:driftaudit:secrets
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: driftaudit:driftaudit:secrets
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: driftaudit:driftaudit:secrets
subjects:
  - kind: ServiceAccount
    name: driftaudit
    namespace: "driftaudit"
