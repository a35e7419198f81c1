{{- if .Values.prometheusRule.enabled }}
{{- $cronJob := printf "{namespace=%q, cronjob=%q}" .Release.Namespace (include "driftaudit.fullname" .) }}
{{- $hours := int .Values.prometheusRule.maxAgeHours -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "driftaudit.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "driftaudit.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: driftaudit
      rules:
        # A CronJob that has never succeeded counts from its creation.
        - alert: DriftauditNoRecentAudit
          expr: |
            time() - (
              max by (namespace, cronjob) (kube_cronjob_status_last_successful_time{{ $cronJob }})
              or max by (namespace, cronjob) (kube_cronjob_created{{ $cronJob }})
            ) > {{ $hours }} * 3600
            or absent(kube_cronjob_created{{ $cronJob }})
          for: 15m
          labels:
            severity: {{ .Values.prometheusRule.severity | quote }}
          annotations:
            summary: No drift audit has succeeded for {{ $hours }} hours.
            description: Read the log of the newest Job of the CronJob {{ .Release.Namespace }}/{{ include "driftaudit.fullname" . }}.
{{- end }}
