apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "driftaudit.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
  {{- with .Values.waivers }}
  waivers.yaml: {{ toJson . }}
  {{- end }}
