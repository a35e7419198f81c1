{{- if not (or .Values.archive.url .Values.archive.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "driftaudit.metadata" . | nindent 2 }}
  # The evidence outlives the release.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: {{ toJson .Values.archive.accessModes }}
  {{- with .Values.archive.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.archive.size | quote }}
{{- end }}
