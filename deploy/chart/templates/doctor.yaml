{{- if .Values.doctor.enabled -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "driftaudit.fullname" . }}-doctor
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftaudit.podLabels" . | nindent 4 }}
  annotations:
    {{- merge (dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation") .Values.podAnnotations | toYaml | nindent 4 }}
spec:
  {{- include "driftaudit.podSpec" (dict "root" . "command" "doctor") | nindent 2 }}
{{- end }}
