{{- if and .Values.rbac.create .Values.rbac.readArgoCDSecrets -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "driftaudit.clusterName" . }}:argocd-secrets
  namespace: {{ .Values.argocdNamespace | quote }}
  labels:
    {{- include "driftaudit.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "driftaudit.clusterName" . }}:argocd-secrets
  namespace: {{ .Values.argocdNamespace | quote }}
  labels:
    {{- include "driftaudit.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "driftaudit.clusterName" . }}:argocd-secrets
{{ include "driftaudit.subjects" . }}
{{- end }}
