{{- if and .Values.rbac.create .Values.rbac.readSecrets -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "driftaudit.clusterName" . }}:secrets
  labels:
    {{- include "driftaudit.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "driftaudit.clusterName" . }}:secrets
  labels:
    {{- include "driftaudit.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "driftaudit.clusterName" . }}:secrets
{{ include "driftaudit.subjects" . }}
{{- end }}
