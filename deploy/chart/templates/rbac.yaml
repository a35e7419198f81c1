{{- if .Values.rbac.create -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "driftaudit.clusterName" . }}
  labels:
    {{- include "driftaudit.labels" . | nindent 4 }}
rules:
  # No wildcard here: it would include Secrets and nodes/proxy.
  - apiGroups: [""]
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [get, list]
  - apiGroups:
      {{- concat .Values.rbac.groups .Values.rbac.extraGroups | uniq | sortAlpha | toYaml | nindent 6 }}
    resources: ["*"]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "driftaudit.clusterName" . }}
  labels:
    {{- include "driftaudit.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "driftaudit.clusterName" . }}
{{ include "driftaudit.subjects" . }}
{{- end }}
