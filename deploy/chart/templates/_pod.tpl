{{- define "driftaudit.podLabels" -}}
{{- $labels := include "driftaudit.labels" . | fromYaml -}}
{{- if dig "azure" "clientID" "" (.Values.identity | default dict) }}{{ $_ := set $labels "azure.workload.identity/use" "true" }}{{ end -}}
{{ merge $labels .Values.podLabels | toYaml }}
{{- end -}}

{{/* The spec of a pod that runs .command, for the CronJob and for doctor alike. */}}
{{- define "driftaudit.podSpec" -}}
{{- $command := .command -}}
{{- with .root -}}
{{- $secrets := include "driftaudit.secrets" . | fromYaml -}}
{{- $sharded := and (eq $command "run") (gt (int .Values.shards) 1) -}}
{{- $auditLog := .Values.auditLog | default dict -}}
restartPolicy: Never
serviceAccountName: {{ include "driftaudit.serviceAccount" . }}
automountServiceAccountToken: true
enableServiceLinks: false
# On SIGTERM what was audited so far is still archived and mailed.
terminationGracePeriodSeconds: 120
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.root.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
containers:
  - name: driftaudit
    image: {{ include "driftaudit.image" . | quote }}
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    args:
      - {{ $command }}
      - --config=/etc/driftaudit/config/config.yaml
      - --argocd-namespace={{ .Values.argocdNamespace }}
      - {{ printf "--archive=%s" (default "/var/lib/driftaudit/archive" .Values.archive.url) | quote }}
      - {{ printf "--schedule=%s" .Values.schedule | quote }}
      - --time-zone={{ .Values.timeZone }}
      - --out=/tmp/out
      - --timeout={{ int .Values.timeoutMinutes }}m
      - --log-format=json
      {{- if .Values.waivers }}
      - --waivers=/etc/driftaudit/config/waivers.yaml
      {{- end }}
      {{- with $auditLog.url }}
      - {{ printf "--audit-log=%s" . | quote }}
      {{- end }}
      {{- if $auditLog.volume }}
      - --audit-log=/var/log/audit
      {{- end }}
      {{- range $flag, $secret := $secrets }}
      - --{{ $flag }}=/etc/driftaudit/secrets/{{ $secret.path }}
      {{- end }}
      {{- if $sharded }}
      - --shard-count={{ int .Values.shards }}
      - --run-id=$(JOB_UID)
      {{- end }}
      {{- range .Values.extraArgs }}
      - {{ quote . }}
      {{- end }}
    env:
      - name: GOMEMLIMIT
        value: {{ .Values.goMemLimit | quote }}
      - name: DRIFTAUDIT_IMAGE
        value: {{ include "driftaudit.image" . | quote }}
      {{- if $sharded }}
      - name: JOB_UID
        valueFrom:
          fieldRef:
            fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
      {{- end }}
      {{- with .Values.extraEnv }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    resources:
      {{- toYaml .Values.resources | nindent 6 }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
      - {name: config, mountPath: /etc/driftaudit/config, readOnly: true}
      - {name: scratch, mountPath: /tmp}
      {{- if $secrets }}
      - {name: secrets, mountPath: /etc/driftaudit/secrets, readOnly: true}
      {{- end }}
      {{- if not .Values.archive.url }}
      - {name: archive, mountPath: /var/lib/driftaudit}
      {{- end }}
      {{- if $auditLog.volume }}
      - {name: audit-log, mountPath: /var/log/audit, subPath: {{ $auditLog.subPath | default "" | quote }}, readOnly: true}
      {{- end }}
      {{- with .Values.extraVolumeMounts }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
volumes:
  - name: config
    configMap:
      name: {{ include "driftaudit.fullname" . }}
  - name: scratch
    emptyDir:
      sizeLimit: {{ .Values.scratchSize | quote }}
  {{- if $secrets }}
  - name: secrets
    projected:
      defaultMode: 288 # 0440
      sources:
        {{- range $secrets }}
        - secret:
            name: {{ .name | quote }}
            items:
              - {key: {{ .key | quote }}, path: {{ .path }}}
        {{- end }}
  {{- end }}
  {{- if not .Values.archive.url }}
  - name: archive
    persistentVolumeClaim:
      claimName: {{ default (include "driftaudit.fullname" .) .Values.archive.existingClaim }}
  {{- end }}
  {{- with $auditLog.volume }}
  - name: audit-log
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with .Values.extraVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}
{{- end -}}
