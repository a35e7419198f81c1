{{- $identity := include "driftaudit.identityAnnotations" . | fromYaml }}
{{- if and $identity (not .Values.serviceAccount.create) }}
{{- fail "identity annotates the chart's own service account: annotate yours instead, and for Azure set podLabels" }}
{{- end }}
{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "driftaudit.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftaudit.labels" . | nindent 4 }}
  {{- with merge dict (.Values.serviceAccount.annotations | default dict) $identity }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
