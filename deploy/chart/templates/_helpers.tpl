{{/* A CronJob's name has at most 52 characters. */}}
{{- define "driftaudit.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-driftaudit" .Release.Name) (contains "driftaudit" .Release.Name) -}}
{{- default $name .Values.fullnameOverride | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{/* Names what lies outside the release's namespace, so that two releases do not collide. */}}
{{- define "driftaudit.clusterName" -}}
{{ include "driftaudit.fullname" . }}:{{ .Release.Namespace }}
{{- end -}}

{{- define "driftaudit.labels" -}}
app.kubernetes.io/name: driftaudit
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "driftaudit.metadata" -}}
name: {{ include "driftaudit.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "driftaudit.labels" . | nindent 2 }}
{{- end -}}

{{- define "driftaudit.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{ default (include "driftaudit.fullname" .) .Values.serviceAccount.name }}
{{- else -}}
{{ required "serviceAccount.name is required when serviceAccount.create is false" .Values.serviceAccount.name }}
{{- end -}}
{{- end -}}

{{- define "driftaudit.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "driftaudit.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end -}}

{{- define "driftaudit.image" -}}
{{- with .Values.image -}}
{{- $repository := required "image.repository is required: `make image IMAGE=REGISTRY/driftaudit` pushes one to your registry" .repository -}}
{{- /* As JSON, a long number has no exponent. */ -}}
{{- $tag := ternary (.tag | default "") (toJson .tag) (or (kindIs "string" .tag) (kindIs "invalid" .tag)) -}}
{{- if not (or $tag .digest) }}{{ fail "image.tag or image.digest is required" }}{{ end -}}
{{ $repository }}{{ with $tag }}:{{ . }}{{ end }}{{ with .digest }}@{{ . }}{{ end }}
{{- end -}}
{{- end -}}

{{/* The values that hold a secret, by the flag that takes its file. */}}
{{- define "driftaudit.secretValues" -}}
smtp-password-file: smtpPassword
smtp-client-secret-file: smtpClientSecret
signing-key: signingKey
mask-key: maskKey
argocd-token-file: argocdToken
argocd-ca-file: argocdCA
kubeconfig: kubeconfig
{{- end -}}

{{/* The secrets that are set, as YAML: by the flag that takes its file, the Secret and key that hold it. */}}
{{- define "driftaudit.secrets" -}}
{{- range $flag, $name := include "driftaudit.secretValues" . | fromYaml }}
{{- $secret := get $.Values $name | default dict }}
{{- if and $secret.value $secret.existingSecret }}{{ fail (printf "%s: give value or existingSecret, not both" $name) }}{{ end }}
{{- if $secret.value }}
{{ $flag }}: {{ dict "name" (include "driftaudit.fullname" $) "key" $name "path" $name | toJson }}
{{- else if $secret.existingSecret }}
{{ $flag }}: {{ dict "name" $secret.existingSecret "key" $secret.key "path" $name | toJson }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The annotations by which each cloud gives a service account its identity, as YAML. */}}
{{- define "driftaudit.identityAnnotations" -}}
{{- $identity := .Values.identity | default dict }}
{{- range $name, $value := dict
  "eks.amazonaws.com/role-arn" (dig "aws" "roleARN" "" $identity)
  "iam.gke.io/gcp-service-account" (dig "gcp" "serviceAccount" "" $identity)
  "azure.workload.identity/client-id" (dig "azure" "clientID" "" $identity)
  "azure.workload.identity/tenant-id" (dig "azure" "tenantID" "" $identity) }}
{{- if $value }}
{{ $name }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end -}}
