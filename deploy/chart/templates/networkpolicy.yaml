{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "driftaudit.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "driftaudit.labels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    {{- toYaml .Values.networkPolicy.egress | nindent 4 }}
{{- end }}
