{{- $shards := int .Values.shards }}
{{- with .Values.archive }}
{{- if and .url .existingClaim }}{{ fail "archive: give url or existingClaim, not both" }}{{ end }}
{{- if and (gt $shards 1) (not (or .url .existingClaim (has "ReadWriteMany" .accessModes))) }}
{{- fail "shards need storage that they share: set archive.url, or ReadWriteMany in archive.accessModes" }}
{{- end }}
{{- end -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "driftaudit.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.schedule | quote }}
  timeZone: {{ .Values.timeZone | quote }}
  suspend: {{ .Values.suspend }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  jobTemplate:
    metadata:
      labels:
        {{- include "driftaudit.labels" . | nindent 8 }}
    spec:
      # Two attempts, each with 15 minutes to wait for shards, archive and mail.
      activeDeadlineSeconds: {{ mul (add (int .Values.timeoutMinutes) 15) 120 }}
      {{- if gt $shards 1 }}
      completionMode: Indexed
      completions: {{ $shards }}
      parallelism: {{ $shards }}
      # A shard that fails must not stop index 0, which reports it as a gap.
      backoffLimitPerIndex: 1
      {{- else }}
      backoffLimit: 1
      {{- end }}
      # Bad config and a tripped gate would only happen again.
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {containerName: driftaudit, operator: In, values: [2, 3]}
      template:
        metadata:
          labels:
            {{- include "driftaudit.podLabels" . | nindent 12 }}
          {{- with .Values.podAnnotations }}
          annotations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
        spec:
          {{- include "driftaudit.podSpec" (dict "root" . "command" "run") | nindent 10 }}
